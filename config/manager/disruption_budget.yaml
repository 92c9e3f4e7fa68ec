apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cronwarden
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
