- op: add
  path: /webhooks/-
  value:
    name: vwebapp.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /validate-apps-tutorial-kubebuilder-io-v1-webapp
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
      - apiGroups: [apps.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [webapps]
- op: add
  path: /webhooks/-
  value:
    name: vworkload.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /validate-apps-tutorial-kubebuilder-io-v1-workload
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
      - apiGroups: [apps.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [workloads]
