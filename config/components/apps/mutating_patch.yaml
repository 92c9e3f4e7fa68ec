- op: add
  path: /webhooks/-
  value:
    name: mwebapp.kb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: cronwarden-webhook
        namespace: cronwarden-system
        path: /mutate-apps-tutorial-kubebuilder-io-v1-webapp
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
    matchConditions:
      - name: lacks-a-default
        expression: >-
          !has(object.spec) || type(object.spec) != map ||
          ["replicas", "port"].exists(field,
          !(field in object.spec) || object.spec[field] == null || object.spec[field] == "")
    rules:
      - apiGroups: [apps.tutorial.kubebuilder.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [webapps]
