apiVersion: v1
kind: Service
metadata:
  name: cronwarden-webhook
  namespace: cronwarden-system
spec:
  selector:
    app.kubernetes.io/name: cronwarden
  ports:
    - name: https
      port: 443
      targetPort: webhook
