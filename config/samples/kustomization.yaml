apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cronjob.yaml
  - month-end.yaml
  - nightly.yaml
  - business-days.yaml
  - fleet.yaml
  - queue.yaml
