apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronwarden
  namespace: cronwarden-system
