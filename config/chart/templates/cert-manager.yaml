{{- if eq .Values.certificates.mode "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: cronwarden-selfsigned
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cronwarden-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: cronwarden-ca
  secretName: cronwarden-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: cronwarden-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: cronwarden-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  ca:
    secretName: cronwarden-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cronwarden-serving
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  secretName: cronwarden-serving-cert
  dnsNames:
    - cronwarden-webhook.{{ .Release.Namespace }}.svc
  duration: 2160h0m0s
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: cronwarden-ca
{{- end }}
