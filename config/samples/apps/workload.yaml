apiVersion: apps.tutorial.kubebuilder.io/v1
kind: Workload
metadata:
  name: worker
spec:
  secrets:
    - name: worker-login
      stringData:
        password: change-me
  configMaps:
    - name: worker-settings
      mountPath: /settings
      data:
        greeting: hello
  template:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      selector:
        matchLabels:
          app: worker
      template:
        metadata:
          labels:
            app: worker
        spec:
          containers:
            - name: worker
              image: busybox
              command: [sh, -c, "cat /settings/greeting; sleep inf"]
