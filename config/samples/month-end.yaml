# Runs on the last working day of each month, and earlier if that is a holiday.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: Calendar
metadata:
  name: holidays
spec:
  exclusions:
    - date: "2027-05-31"
    - schedule: "* * 24-26,31 12 *"
    - schedule: "* * 1 1 *"
---
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: month-end
spec:
  schedule: "0 18 LW * *"
  timeZone: Europe/London
  calendars: [holidays]
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: close
              image: busybox
              command: [echo]
              args: [closing the books]
