# No app.kubernetes.io/name label, so undeploying leaves whatever else is here.
apiVersion: v1
kind: Namespace
metadata:
  name: cronwarden-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
