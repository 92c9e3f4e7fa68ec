# The manager issues and rotates its own certificates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crd
  - ../rbac
  - ../manager
  - ../webhook
  - certificate_roles.yaml
patches:
  - path: manager_patch.yaml
    target:
      kind: Deployment
      name: cronwarden
