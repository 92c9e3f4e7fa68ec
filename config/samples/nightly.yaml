# Every night gets its run, even after an outage of up to a week.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: nightly
spec:
  schedule: "15 4 * * *"
  timeZone: Europe/Berlin
  missedRunPolicy: All
  maxCatchUpRuns: 7
  pauseAfterFailures: 3
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: export
              image: busybox
              command: [sh, -c, 'echo "Exporting the day before $SLOT"']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.tutorial.kubebuilder.io/scheduled-at']
