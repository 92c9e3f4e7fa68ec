# Runs every minute, and prints the slot that it runs for.
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: hello
spec:
  schedule: "* * * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: hello
              image: busybox
              command: [sh, -c, 'echo "Hello from $SLOT"']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.tutorial.kubebuilder.io/scheduled-at']
