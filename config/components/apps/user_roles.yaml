apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-webapp-viewer
  labels:
    app.kubernetes.io/name: cronwarden
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps, webapps/status, webapps/scale]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-webapp-editor
  labels:
    app.kubernetes.io/name: cronwarden
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps/scale]
    verbs: [get, update, patch]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps/status]
    verbs: [get]
---
# Workload has no viewer role: its spec can hold Secret values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-workload-editor
  labels:
    app.kubernetes.io/name: cronwarden
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads/status]
    verbs: [get]
