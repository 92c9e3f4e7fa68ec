# Applied to both configurations: the target overrides this kind.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: cronwarden
  annotations:
    cert-manager.io/inject-ca-from: cronwarden-system/cronwarden-serving
