# Lets the manager check that the Secrets and keys that a template names exist.
# It keeps no value, but the right itself covers every Secret whose name is
# known. To limit it to some namespaces, use RoleBindings there instead.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-secret-checks
  labels:
    app.kubernetes.io/name: cronwarden
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-secret-checks
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-secret-checks
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
