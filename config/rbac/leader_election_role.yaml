apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cronwarden-leader-election
  namespace: cronwarden-system
rules:
  # Not by name: --watch-namespace and --watch-selector change the Lease's name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cronwarden-leader-election
  namespace: cronwarden-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cronwarden-leader-election
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
