# Copies of this under other names start at different times within the hour after midnight.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: fleet-member
spec:
  schedule: "@daily"
  jitterSeconds: 3600
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: backup
              image: busybox
              command: [sh, -c, 'echo "Backing up for $SLOT"']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.tutorial.kubebuilder.io/scheduled-at']
