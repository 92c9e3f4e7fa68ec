apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../../apps/crd
  - role.yaml
  - user_roles.yaml
patches:
  - path: manager_patch.yaml
    target:
      kind: Deployment
      name: cronwarden
  - path: mutating_patch.yaml
    target:
      kind: MutatingWebhookConfiguration
      name: cronwarden
  - path: validating_patch.yaml
    target:
      kind: ValidatingWebhookConfiguration
      name: cronwarden
