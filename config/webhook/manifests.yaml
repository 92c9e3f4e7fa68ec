# The manager or cert-manager fills in the CA. Leaving the field out keeps a
# second apply from clearing it, and GitOps tools from reporting drift.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: cronwarden
webhooks:
  - name: mcronjob.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /mutate-batch-tutorial-kubebuilder-io-v1-cronjob
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups: [batch.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: cronwarden
webhooks:
  - name: vcronjob.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /validate-batch-tutorial-kubebuilder-io-v1-cronjob
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups: [batch.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs]
  - name: vcalendar.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /validate-batch-tutorial-kubebuilder-io-v1-calendar
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups: [batch.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [calendars]
