{{- if has "Workload" .Values.enableKinds }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-workload-manager
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads]
    verbs: [get, list, watch]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads/status]
    verbs: [patch]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments, daemonsets, statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions]
    verbs: [list]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-workload-manager") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-workload-editor
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [workloads/status]
    verbs: [get]
{{- end }}
