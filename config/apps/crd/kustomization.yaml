apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - apps.tutorial.kubebuilder.io_webapps.yaml
  - apps.tutorial.kubebuilder.io_workloads.yaml
