# Every slot runs, in order, one at a time, however long each takes.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: queue
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  missedRunPolicy: All
  maxCatchUpRuns: 144
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: batch
              image: busybox
              command: [sh, -c, 'echo "Processing the ten minutes before $SLOT"']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.tutorial.kubebuilder.io/scheduled-at']
