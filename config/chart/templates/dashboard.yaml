{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: cronwarden-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
    {{- merge (dict) .Values.dashboard.labels (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  cronwarden.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
