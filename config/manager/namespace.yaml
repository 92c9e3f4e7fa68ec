# No app.kubernetes.io/name label, so undeploying leaves whatever else is here.
# The annotations ask the same of Flux and Argo CD.
apiVersion: v1
kind: Namespace
metadata:
  name: cronwarden-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
