# The leaf comes from a long-lived CA. A self-signed leaf would change what the
# API server trusts at each renewal, before the pods see the new pair.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: cronwarden-selfsigned
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cronwarden-ca
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  isCA: true
  commonName: cronwarden-ca
  secretName: cronwarden-ca
  duration: 87600h0m0s # ten years
  privateKey:
    algorithm: ECDSA
    size: 256
    # With the same key, a renewed CA still vouches for the leaf in use.
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: cronwarden-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: cronwarden-ca
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  ca:
    secretName: cronwarden-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cronwarden-serving
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  secretName: cronwarden-serving-cert
  dnsNames:
    - cronwarden-webhook.cronwarden-system.svc
  duration: 2160h0m0s # 90 days
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: cronwarden-ca
