# dashboard.json repeats config/chart/files/dashboard.json, since neither
# kustomize nor Helm reads a file outside its own folder.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: cronwarden-dashboard
    namespace: cronwarden-system
    files:
      - cronwarden.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        app.kubernetes.io/name: cronwarden
        # Grafana's dashboard sidecar looks for this label.
        grafana_dashboard: "1"
