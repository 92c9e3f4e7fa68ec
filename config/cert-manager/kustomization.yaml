# cert-manager issues the certificate and injects the CA, so the manager gets
# no right to Secrets or webhook configurations.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crd
  - ../rbac
  - ../manager
  - ../webhook
  - certificates.yaml
patches:
  - path: manager_patch.yaml
    target:
      kind: Deployment
      name: cronwarden
  - path: injection_patch.yaml
    target:
      group: admissionregistration.k8s.io
      name: cronwarden
