# Has three faults on purpose, and so is not in the kustomization.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: weekly
spec:
  schedule: "0 3 * * 7"
  timeZone: Europe/Berlim
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: report
              image: busybox
