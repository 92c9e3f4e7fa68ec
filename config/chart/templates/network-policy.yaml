{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cronwarden
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ .Values.webhook.port }}
    - ports:
        - port: {{ .Values.metrics.port }}
      from:
        - namespaceSelector:
            matchLabels:
              {{- .Values.networkPolicy.metricsNamespaceLabels | default (dict "metrics" "enabled") | toYaml | nindent 14 }}
{{- end }}
