apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-webapp-manager
  labels:
    app.kubernetes.io/name: cronwarden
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
  # They tell the pods of a slow rollout from those that it replaces.
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  # Admission checks that the requester may create each child.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-webapp-manager
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-webapp-manager
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-workload-manager
  labels:
    app.kubernetes.io/name: cronwarden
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
  # They tell the pods of a slow rollout from those that it replaces.
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions]
    verbs: [list]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  # Admission checks that the requester may create each child.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-workload-manager
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-workload-manager
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
