{{- if has "WebApp" .Values.enableKinds }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-webapp-manager
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
rules:
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps]
    verbs: [get, list, watch]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps/status]
    verbs: [patch]
  - apiGroups: [apps.tutorial.kubebuilder.io]
    resources: [webapps/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
{{ include "cronwarden.binding" (list . "ClusterRole" "cronwarden-webapp-manager") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-webapp-viewer
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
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
    {{- include "cronwarden.labels" . | nindent 4 }}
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
{{- end }}
