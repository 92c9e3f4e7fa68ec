# The CRDs have no app.kubernetes.io/name label. Undeploying deletes by that
# label, and deleting a CRD deletes every object of its kind.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/batch.tutorial.kubebuilder.io_cronjobs.yaml
  - bases/batch.tutorial.kubebuilder.io_calendars.yaml
# Flux and Argo CD keep a CRD, and so its objects, when they remove the install.
commonAnnotations:
  kustomize.toolkit.fluxcd.io/prune: disabled
  argocd.argoproj.io/sync-options: Prune=false,Delete=false
