apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cronwarden
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
  policyTypes: [Ingress]
  ingress:
    # From anywhere: no selector matches the API server on every cluster.
    - ports:
        - port: 9443
    - ports:
        - port: 8443
      from:
        - namespaceSelector:
            matchLabels:
              metrics: enabled
