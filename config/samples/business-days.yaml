# Weekday mornings and Friday afternoons, less the holidays.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: business-days
spec:
  schedule: "0 9 * * MON-FRI"
  additionalSchedules: ["0 16 * * FRI"]
  timeZone: America/New_York
  missedRunPolicy: Skip
  startingDeadlineSeconds: 1800
  exclusions:
    - schedule: "* * 1 JAN *"
    - date: "2027-11-25"
    - from: "2027-12-24"
      to: "2027-12-31"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: report
              image: busybox
              command: [sh, -c, 'echo "Reporting for $SLOT"']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.tutorial.kubebuilder.io/scheduled-at']
