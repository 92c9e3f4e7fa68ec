{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronwarden-scraper
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: cronwarden-scraper-token
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: cronwarden-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-scraper
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-metrics-reader
subjects:
  - kind: ServiceAccount
    name: cronwarden-scraper
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: cronwarden
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
      app.kubernetes.io/component: metrics
  endpoints:
    - port: https
      path: /metrics
      scheme: https
      honorLabels: true
      authorization:
        credentials:
          name: cronwarden-scraper-token
          key: token
      tlsConfig:
        insecureSkipVerify: true
{{- end }}
