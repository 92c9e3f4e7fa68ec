# It only warns, and a write goes through if the manager is down.
- op: add
  path: /webhooks/-
  value:
    name: vbatchcronjob.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /validate-batch-v1-cronjob
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
    matchConditions:
      - name: spec-is-new
        expression: oldObject == null || object.spec != oldObject.spec
    rules:
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs]
