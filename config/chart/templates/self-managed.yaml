{{- if eq .Values.certificates.mode "self-managed" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cronwarden-certificates
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [cronwarden-webhook-cert]
    verbs: [get, list, watch, update]
---
{{ include "cronwarden.binding" (list . "Role" "cronwarden-certificates") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-ca-injection
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [cronwarden]
    verbs: [get, list, watch, patch]
---
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-ca-injection") }}
{{- end }}
