apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-manager
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs, calendars]
    verbs: [get, list, watch]
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/status]
    verbs: [patch]
  # Some clusters require this of whoever sets blockOwnerDeletion on a child.
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  # To take over from a built-in CronJob, and keep it from repeating our slots when it is resumed.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs/status]
    verbs: [patch]
  # A hold may be on a whole namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
  # Only the pods of a Job that is slow to start or has failed are listed.
  # Pods are created in dry runs alone, but RBAC has no narrower verb for that.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, create]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims]
    verbs: [get]
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [default]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-manager
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
