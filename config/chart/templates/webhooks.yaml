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
  {{- include "cronwarden.webhook" (list . "validate" "batch" "calendar") | nindent 2 }}
  {{- range .Values.enableKinds }}
  {{- include "cronwarden.webhook" (list $ "validate" "apps" (lower .)) | nindent 2 }}
  {{- end }}
  {{- if .Values.builtinAdvice.enabled }}
  - name: vbatchcronjob.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: {{ .Release.Namespace | quote }}
        path: /validate-batch-v1-cronjob
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
    {{- with .Values.webhook.namespaceSelector }}
    namespaceSelector:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    matchConditions:
      - name: spec-is-new
        expression: oldObject == null || object.spec != oldObject.spec
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs]
  {{- end }}
