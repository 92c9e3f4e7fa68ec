image:
  repository: cronwarden
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:..., used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

certificates:
  # self-managed, or cert-manager (which must be installed first).
  mode: self-managed

webhook:
  # The control plane of a private GKE cluster can reach 10250 with no firewall rule.
  port: 9443
  # Sends only the writes in these namespaces to the webhooks. Empty means all.
  namespaceSelector: {}
metrics:
  port: 8443
probes:
  port: 8081

# For a control plane that cannot reach pod addresses, as on EKS with an overlay network.
# All three ports must then be free on the node, so each replica needs a node of its own.
hostNetwork: false

timeZones:
  # A volume with a zoneinfo folder, such as {hostPath: {path: /usr/share/zoneinfo}}.
  # It is used unless the built-in database is newer.
  volume: {}

# Any of WebApp and Workload. Each widens the manager's rights.
enableKinds: []

crds:
  # Turn off when the CRDs are installed some other way.
  install: true

# More flags for the manager, such as --log-format=json.
extraArgs: []

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 256Mi

podAnnotations: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}

networkPolicy:
  enabled: false
  # Labels of the namespaces that may scrape. Empty means `metrics: enabled`.
  metricsNamespaceLabels: {}

builtinAdvice:
  # Warns of traps, and of pods that could not start, when a batch/v1 CronJob is applied. It never denies.
  enabled: false

secretChecks:
  # Lets the manager get any Secret, to check that those that a template names exist.
  enabled: false

cronjobMetrics:
  # Up to nine series for each CronJob. The alerts that name a CronJob, and the dashboard, need them.
  enabled: true

# These two need the Prometheus Operator. Their labels are for its selectors.
serviceMonitor:
  enabled: false
  labels: {}
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar, labelled `grafana_dashboard: "1"`.
dashboard:
  enabled: false
  labels: {}
