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
    # Any other write would get an empty patch.
    matchConditions:
      - name: lacks-a-default
        expression: >-
          !has(object.spec) || type(object.spec) != map ||
          ["concurrencyPolicy", "suspend", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"].exists(field,
          !(field in object.spec) || object.spec[field] == null || object.spec[field] == "")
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
    # The rules read only the spec and these annotations, so other writes need no manager.
    matchConditions:
      - name: changes-what-is-judged
        expression: >-
          oldObject == null || object.metadata.generation != oldObject.metadata.generation ||
          ["hold-until", "ignore", "replaces", "run-now"].exists(name,
          object.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)] !=
          oldObject.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)])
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
    matchConditions:
      - name: changes-what-is-judged
        expression: >-
          oldObject == null || object.metadata.generation != oldObject.metadata.generation ||
          ["ignore"].exists(name,
          object.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)] !=
          oldObject.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)])
    rules:
      - apiGroups: [batch.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [calendars]
