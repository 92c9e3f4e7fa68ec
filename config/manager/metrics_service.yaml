apiVersion: v1
kind: Service
metadata:
  name: cronwarden-metrics
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: cronwarden
  ports:
    - name: https
      port: 8443
      targetPort: metrics
