apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cronwarden-certificates
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [cronwarden-webhook-cert]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cronwarden-certificates
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cronwarden-certificates
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronwarden-ca-injection
  labels:
    app.kubernetes.io/name: cronwarden
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [cronwarden]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronwarden-ca-injection
  labels:
    app.kubernetes.io/name: cronwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronwarden-ca-injection
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: cronwarden-system
