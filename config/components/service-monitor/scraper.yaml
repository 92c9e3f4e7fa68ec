# Scrapes do not verify the server, so they carry a token that is good for
# /metrics alone, and not Prometheus's own.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronwarden-scraper
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: cronwarden-scraper-token
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
  annotations:
    kubernetes.io/service-account.name: cronwarden-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-scraper
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-metrics-reader
subjects:
  - kind: ServiceAccount
    name: cronwarden-scraper
    namespace: cronwarden-system
