{{- if .Values.secretChecks.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-secret-checks
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-secret-checks") }}
{{- end }}
