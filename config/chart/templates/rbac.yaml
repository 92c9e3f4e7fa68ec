apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronwarden
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-manager
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs, calendars]
    verbs: [get, list, watch]
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/status]
    verbs: [patch]
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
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
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-manager") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cronwarden-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
{{ include "cronwarden.binding" (list . "Role" "cronwarden-leader-election") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-metrics-auth
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-metrics-auth") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-metrics-reader
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
