apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - apps.tutorial.kubebuilder.io_webapps.yaml
  - apps.tutorial.kubebuilder.io_workloads.yaml
# Flux and Argo CD keep a CRD, and so its objects, when they remove the install.
commonAnnotations:
  kustomize.toolkit.fluxcd.io/prune: disabled
  argocd.argoproj.io/sync-options: Prune=false,Delete=false
