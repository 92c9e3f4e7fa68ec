apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: crontab
webhooks:
  - name: mcrontab.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: crontab, namespace: default, path: /mutate-stable-example-com-v1-crontab}
    rules:
      - {apiGroups: [stable.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [crontabs]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: crontab
webhooks:
  - name: vcrontab.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: crontab, namespace: default, path: /validate-stable-example-com-v1-crontab}
    rules:
      - {apiGroups: [stable.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [crontabs]}
