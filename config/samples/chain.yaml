# Runs the CronJob "load" after "extract" has succeeded. Use the image that you installed.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: chain
spec:
  schedule: "0 4 * * *"
  jobTemplate:
    spec:
      # A retry would run "extract" again.
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: chain
          restartPolicy: Never
          initContainers:
            - name: extract
              image: cronwarden:0.3.0
              args: [trigger, extract, --wait, --timeout=1h]
          containers:
            - name: load
              image: cronwarden:0.3.0
              args: [trigger, load, --wait, --timeout=1h]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: chain
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: chain
rules:
  - apiGroups: [batch.tutorial.kubebuilder.io]
    resources: [cronjobs]
    resourceNames: [extract, load]
    verbs: [get, patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: chain
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: chain
subjects:
  - kind: ServiceAccount
    name: chain
