apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: cronwarden
resources:
  - manifests.yaml
  - service.yaml
