apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "cronwarden.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- include "cronwarden.webhook" (list . "mutate" "batch" "cronjob") | nindent 2 }}
  {{- if has "WebApp" .Values.enableKinds }}
  {{- include "cronwarden.webhook" (list . "mutate" "apps" "webapp") | nindent 2 }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "cronwarden.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- include "cronwarden.webhook" (list . "validate" "batch" "cronjob") | nindent 2 }}
  {{- range .Values.enableKinds }}
  {{- include "cronwarden.webhook" (list $ "validate" "apps" (lower .)) | nindent 2 }}
  {{- end }}
