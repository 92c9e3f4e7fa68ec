apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: calendars.batch.tutorial.kubebuilder.io
spec:
  group: batch.tutorial.kubebuilder.io
  names:
    kind: Calendar
    plural: calendars
    singular: calendar
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Calendar holds exclusions, such as holidays, for the CronJobs that name it.
        properties:
          spec:
            description: The days and times to leave out.
            properties:
              exclusions:
                description: |-
                  Up to 500 sets of slots to leave out, as in a CronJob. Dates and schedules are read in the
                  time zone of each CronJob.
                items:
                  properties:
                    date:
                      description: A whole day in the CronJob's time zone, such as "2027-12-25".
                      nullable: true
                      type: string
                    from:
                      description: "The start of a period: an RFC 3339 time, or a date. Inclusive."
                      nullable: true
                      type: string
                    schedule:
                      description: Five cron fields. A slot in any minute that they match is left out.
                      nullable: true
                      type: string
                    to:
                      description: "The end of a period: an RFC 3339 time, or a date. Inclusive."
                      nullable: true
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Calendar
        type: object
    served: true
    storage: true
