apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: cronwarden
resources:
  - service_account.yaml
  - role.yaml
  - leader_election_role.yaml
  - metrics_roles.yaml
  - cronjob_roles.yaml
