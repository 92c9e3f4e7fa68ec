# Written by `cronwarden crd --kustomize`.
apiVersion: kustomize.config.k8s.io/v1alpha1
configurations:
- labels.yaml
kind: Component
openapi:
  path: schema.json
