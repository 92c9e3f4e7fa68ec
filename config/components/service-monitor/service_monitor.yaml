apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: cronwarden
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
      app.kubernetes.io/component: metrics
  endpoints:
    - port: https
      path: /metrics
      scheme: https
      # Otherwise `namespace` would be the manager's, and not the CronJob's.
      honorLabels: true
      authorization:
        credentials:
          name: cronwarden-scraper-token
          key: token
      tlsConfig:
        # Each replica signs its own metrics certificate.
        insecureSkipVerify: true
