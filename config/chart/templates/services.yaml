apiVersion: v1
kind: Service
metadata:
  name: cronwarden-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  selector:
    app.kubernetes.io/name: cronwarden
  ports:
    - name: https
      port: 443
      targetPort: webhook
---
apiVersion: v1
kind: Service
metadata:
  name: cronwarden-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: cronwarden
  ports:
    - name: https
      port: 8443
      targetPort: metrics
