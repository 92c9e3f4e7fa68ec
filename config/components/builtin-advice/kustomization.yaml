apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: validating_patch.yaml
    target:
      kind: ValidatingWebhookConfiguration
      name: cronwarden
