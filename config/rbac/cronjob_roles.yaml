# For users. Each is aggregated into the built-in role of the same rank, and
# is also complete when bound alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-cronjob-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs, cronjobs/status, calendars]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-cronjob-editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs, calendars]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/status]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-cronjob-admin
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs, calendars]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/status, cronjobs/finalizers]
    verbs: [get, update, patch]
