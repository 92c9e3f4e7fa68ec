apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cronjobs.batch.tutorial.kubebuilder.io
spec:
  group: batch.tutorial.kubebuilder.io
  names:
    categories:
    - all
    kind: CronJob
    plural: cronjobs
    shortNames:
    - cwj
    singular: cronjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.timeZone
      name: Zone
      type: string
    - jsonPath: .spec.suspend
      name: Suspend
      type: boolean
    - jsonPath: .status.activeCount
      name: Active
      type: integer
    - jsonPath: .status.lastScheduleTime
      name: Last
      type: date
    - jsonPath: .status.nextScheduleTime
      name: Next
      type: string
    - jsonPath: .status.health
      name: Health
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: CronJob runs a Job on a schedule.
        properties:
          spec:
            description: When to run Jobs, and what they do.
            properties:
              additionalSchedules:
                description: Up to 16 more schedules. Slots that coincide run once.
                items:
                  type: string
                type: array
              calendars:
                description: |-
                  Up to 8 Calendars, each as NAME or NAMESPACE/NAME. Their exclusions count as this
                  CronJob's own. While one is missing, slots wait.
                items:
                  type: string
                type: array
              concurrencyPolicy:
                description: |-
                  What to do when a run is due while a Job is still active: "Forbid" (the default) holds it,
                  "Allow" starts it alongside, and "Replace" deletes the active Job first.
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              exclusions:
                description: >-
                  Up to 500 sets of slots to leave out. Each has date, or from and to, or
                  schedule.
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
              failedJobsHistoryLimit:
                description: How many failed Jobs to keep. Defaults to 1.
                format: int32
                nullable: true
                type: integer
              jitterSeconds:
                description: |-
                  Starts each slot late by a fixed number of seconds below this, derived from the namespace
                  and name. It changes neither the slot nor the Job's name.
                format: int32
                nullable: true
                type: integer
              jobTemplate:
                description: The Job to create for each run, as in a batch/v1 CronJob.
                nullable: true
                properties:
                  metadata:
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          nullable: true
                          type: string
                        nullable: true
                        type: object
                      creationTimestamp:
                        format: date-time
                        nullable: true
                        type: string
                      deletionGracePeriodSeconds:
                        format: int64
                        nullable: true
                        type: integer
                      deletionTimestamp:
                        format: date-time
                        nullable: true
                        type: string
                      finalizers:
                        items:
                          nullable: true
                          type: string
                        nullable: true
                        type: array
                      generateName:
                        nullable: true
                        type: string
                      generation:
                        format: int64
                        nullable: true
                        type: integer
                      labels:
                        additionalProperties:
                          nullable: true
                          type: string
                        nullable: true
                        type: object
                      managedFields:
                        items:
                          nullable: true
                          properties:
                            apiVersion:
                              nullable: true
                              type: string
                            fieldsType:
                              nullable: true
                              type: string
                            fieldsV1:
                              nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            manager:
                              nullable: true
                              type: string
                            operation:
                              nullable: true
                              type: string
                            subresource:
                              nullable: true
                              type: string
                            time:
                              format: date-time
                              nullable: true
                              type: string
                          type: object
                        nullable: true
                        type: array
                      name:
                        nullable: true
                        type: string
                      namespace:
                        nullable: true
                        type: string
                      ownerReferences:
                        items:
                          nullable: true
                          properties:
                            apiVersion:
                              nullable: true
                              type: string
                            blockOwnerDeletion:
                              nullable: true
                              type: boolean
                            controller:
                              nullable: true
                              type: boolean
                            kind:
                              nullable: true
                              type: string
                            name:
                              nullable: true
                              type: string
                            uid:
                              nullable: true
                              type: string
                          type: object
                        nullable: true
                        type: array
                      resourceVersion:
                        nullable: true
                        type: string
                      selfLink:
                        nullable: true
                        type: string
                      uid:
                        nullable: true
                        type: string
                    type: object
                  spec:
                    nullable: true
                    properties:
                      activeDeadlineSeconds:
                        format: int64
                        nullable: true
                        type: integer
                      backoffLimit:
                        format: int32
                        nullable: true
                        type: integer
                      backoffLimitPerIndex:
                        format: int32
                        nullable: true
                        type: integer
                      completionMode:
                        nullable: true
                        type: string
                      completions:
                        format: int32
                        nullable: true
                        type: integer
                      managedBy:
                        nullable: true
                        type: string
                      manualSelector:
                        nullable: true
                        type: boolean
                      maxFailedIndexes:
                        format: int32
                        nullable: true
                        type: integer
                      parallelism:
                        format: int32
                        nullable: true
                        type: integer
                      podFailurePolicy:
                        nullable: true
                        properties:
                          rules:
                            items:
                              nullable: true
                              properties:
                                action:
                                  nullable: true
                                  type: string
                                onExitCodes:
                                  nullable: true
                                  properties:
                                    containerName:
                                      nullable: true
                                      type: string
                                    operator:
                                      nullable: true
                                      type: string
                                    values:
                                      items:
                                        format: int32
                                        nullable: true
                                        type: integer
                                      nullable: true
                                      type: array
                                  type: object
                                onPodConditions:
                                  items:
                                    nullable: true
                                    properties:
                                      status:
                                        nullable: true
                                        type: string
                                      type:
                                        nullable: true
                                        type: string
                                    type: object
                                  nullable: true
                                  type: array
                              type: object
                            nullable: true
                            type: array
                        type: object
                      podReplacementPolicy:
                        nullable: true
                        type: string
                      scheduling:
                        nullable: true
                        properties:
                          disruptionMode:
                            nullable: true
                            properties:
                              all:
                                nullable: true
                                type: object
                              single:
                                nullable: true
                                type: object
                            type: object
                          resourceClaims:
                            items:
                              properties:
                                name:
                                  type: string
                                resourceClaimName:
                                  nullable: true
                                  type: string
                                resourceClaimTemplateName:
                                  nullable: true
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          schedulingConstraints:
                            nullable: true
                            properties:
                              topology:
                                items:
                                  nullable: true
                                  properties:
                                    key:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                            type: object
                          schedulingPolicy:
                            nullable: true
                            properties:
                              basic:
                                nullable: true
                                type: object
                              gang:
                                nullable: true
                                properties:
                                  minCount:
                                    format: int32
                                    nullable: true
                                    type: integer
                                type: object
                            type: object
                        type: object
                      selector:
                        nullable: true
                        properties:
                          matchExpressions:
                            items:
                              nullable: true
                              properties:
                                key:
                                  nullable: true
                                  type: string
                                operator:
                                  nullable: true
                                  type: string
                                values:
                                  items:
                                    nullable: true
                                    type: string
                                  nullable: true
                                  type: array
                              type: object
                            nullable: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              nullable: true
                              type: string
                            nullable: true
                            type: object
                        type: object
                      successPolicy:
                        nullable: true
                        properties:
                          rules:
                            items:
                              nullable: true
                              properties:
                                succeededCount:
                                  format: int32
                                  nullable: true
                                  type: integer
                                succeededIndexes:
                                  nullable: true
                                  type: string
                              type: object
                            nullable: true
                            type: array
                        type: object
                      suspend:
                        nullable: true
                        type: boolean
                      template:
                        nullable: true
                        properties:
                          metadata:
                            nullable: true
                            properties:
                              annotations:
                                additionalProperties:
                                  nullable: true
                                  type: string
                                nullable: true
                                type: object
                              creationTimestamp:
                                format: date-time
                                nullable: true
                                type: string
                              deletionGracePeriodSeconds:
                                format: int64
                                nullable: true
                                type: integer
                              deletionTimestamp:
                                format: date-time
                                nullable: true
                                type: string
                              finalizers:
                                items:
                                  nullable: true
                                  type: string
                                nullable: true
                                type: array
                              generateName:
                                nullable: true
                                type: string
                              generation:
                                format: int64
                                nullable: true
                                type: integer
                              labels:
                                additionalProperties:
                                  nullable: true
                                  type: string
                                nullable: true
                                type: object
                              managedFields:
                                items:
                                  nullable: true
                                  properties:
                                    apiVersion:
                                      nullable: true
                                      type: string
                                    fieldsType:
                                      nullable: true
                                      type: string
                                    fieldsV1:
                                      nullable: true
                                      x-kubernetes-preserve-unknown-fields: true
                                    manager:
                                      nullable: true
                                      type: string
                                    operation:
                                      nullable: true
                                      type: string
                                    subresource:
                                      nullable: true
                                      type: string
                                    time:
                                      format: date-time
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              name:
                                nullable: true
                                type: string
                              namespace:
                                nullable: true
                                type: string
                              ownerReferences:
                                items:
                                  nullable: true
                                  properties:
                                    apiVersion:
                                      nullable: true
                                      type: string
                                    blockOwnerDeletion:
                                      nullable: true
                                      type: boolean
                                    controller:
                                      nullable: true
                                      type: boolean
                                    kind:
                                      nullable: true
                                      type: string
                                    name:
                                      nullable: true
                                      type: string
                                    uid:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              resourceVersion:
                                nullable: true
                                type: string
                              selfLink:
                                nullable: true
                                type: string
                              uid:
                                nullable: true
                                type: string
                            type: object
                          spec:
                            nullable: true
                            properties:
                              activeDeadlineSeconds:
                                format: int64
                                nullable: true
                                type: integer
                              affinity:
                                nullable: true
                                properties:
                                  nodeAffinity:
                                    nullable: true
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          nullable: true
                                          properties:
                                            preference:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchFields:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                              type: object
                                            weight:
                                              format: int32
                                              nullable: true
                                              type: integer
                                          type: object
                                        nullable: true
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        nullable: true
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchFields:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                              type: object
                                            nullable: true
                                            type: array
                                        type: object
                                    type: object
                                  podAffinity:
                                    nullable: true
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          nullable: true
                                          properties:
                                            podAffinityTerm:
                                              nullable: true
                                              properties:
                                                labelSelector:
                                                  nullable: true
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        nullable: true
                                                        properties:
                                                          key:
                                                            nullable: true
                                                            type: string
                                                          operator:
                                                            nullable: true
                                                            type: string
                                                          values:
                                                            items:
                                                              nullable: true
                                                              type: string
                                                            nullable: true
                                                            type: array
                                                        type: object
                                                      nullable: true
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        nullable: true
                                                        type: string
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                namespaceSelector:
                                                  nullable: true
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        nullable: true
                                                        properties:
                                                          key:
                                                            nullable: true
                                                            type: string
                                                          operator:
                                                            nullable: true
                                                            type: string
                                                          values:
                                                            items:
                                                              nullable: true
                                                              type: string
                                                            nullable: true
                                                            type: array
                                                        type: object
                                                      nullable: true
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        nullable: true
                                                        type: string
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                topologyKey:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            weight:
                                              format: int32
                                              nullable: true
                                              type: integer
                                          type: object
                                        nullable: true
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          nullable: true
                                          properties:
                                            labelSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            namespaceSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            topologyKey:
                                              nullable: true
                                              type: string
                                          type: object
                                        nullable: true
                                        type: array
                                    type: object
                                  podAntiAffinity:
                                    nullable: true
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          nullable: true
                                          properties:
                                            podAffinityTerm:
                                              nullable: true
                                              properties:
                                                labelSelector:
                                                  nullable: true
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        nullable: true
                                                        properties:
                                                          key:
                                                            nullable: true
                                                            type: string
                                                          operator:
                                                            nullable: true
                                                            type: string
                                                          values:
                                                            items:
                                                              nullable: true
                                                              type: string
                                                            nullable: true
                                                            type: array
                                                        type: object
                                                      nullable: true
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        nullable: true
                                                        type: string
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                namespaceSelector:
                                                  nullable: true
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        nullable: true
                                                        properties:
                                                          key:
                                                            nullable: true
                                                            type: string
                                                          operator:
                                                            nullable: true
                                                            type: string
                                                          values:
                                                            items:
                                                              nullable: true
                                                              type: string
                                                            nullable: true
                                                            type: array
                                                        type: object
                                                      nullable: true
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        nullable: true
                                                        type: string
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                topologyKey:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            weight:
                                              format: int32
                                              nullable: true
                                              type: integer
                                          type: object
                                        nullable: true
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          nullable: true
                                          properties:
                                            labelSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            namespaceSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      key:
                                                        nullable: true
                                                        type: string
                                                      operator:
                                                        nullable: true
                                                        type: string
                                                      values:
                                                        items:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            topologyKey:
                                              nullable: true
                                              type: string
                                          type: object
                                        nullable: true
                                        type: array
                                    type: object
                                type: object
                              automountServiceAccountToken:
                                nullable: true
                                type: boolean
                              containers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    command:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    env:
                                      items:
                                        nullable: true
                                        properties:
                                          name:
                                            nullable: true
                                            type: string
                                          value:
                                            nullable: true
                                            type: string
                                          valueFrom:
                                            nullable: true
                                            properties:
                                              configMapKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                nullable: true
                                                properties:
                                                  apiVersion:
                                                    nullable: true
                                                    type: string
                                                  fieldPath:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                  path:
                                                    nullable: true
                                                    type: string
                                                  volumeName:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                nullable: true
                                                properties:
                                                  containerName:
                                                    nullable: true
                                                    type: string
                                                  divisor:
                                                    nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    envFrom:
                                      items:
                                        nullable: true
                                        properties:
                                          configMapRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                          prefix:
                                            nullable: true
                                            type: string
                                          secretRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    image:
                                      nullable: true
                                      type: string
                                    imagePullPolicy:
                                      nullable: true
                                      type: string
                                    lifecycle:
                                      nullable: true
                                      properties:
                                        postStart:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          nullable: true
                                          type: string
                                      type: object
                                    livenessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        nullable: true
                                        properties:
                                          containerPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          hostIP:
                                            nullable: true
                                            type: string
                                          hostPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          name:
                                            nullable: true
                                            type: string
                                          protocol:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    readinessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        nullable: true
                                        properties:
                                          resourceName:
                                            nullable: true
                                            type: string
                                          restartPolicy:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    resources:
                                      nullable: true
                                      properties:
                                        claims:
                                          items:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              request:
                                                nullable: true
                                                type: string
                                            type: object
                                          nullable: true
                                          type: array
                                        limits:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      nullable: true
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        nullable: true
                                        properties:
                                          action:
                                            nullable: true
                                            type: string
                                          exitCodes:
                                            nullable: true
                                            properties:
                                              operator:
                                                nullable: true
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  nullable: true
                                                  type: integer
                                                nullable: true
                                                type: array
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    securityContext:
                                      nullable: true
                                      properties:
                                        allowPrivilegeEscalation:
                                          nullable: true
                                          type: boolean
                                        appArmorProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        capabilities:
                                          nullable: true
                                          properties:
                                            add:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            drop:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        privileged:
                                          nullable: true
                                          type: boolean
                                        procMount:
                                          nullable: true
                                          type: string
                                        readOnlyRootFilesystem:
                                          nullable: true
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        runAsNonRoot:
                                          nullable: true
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        seLinuxOptions:
                                          nullable: true
                                          properties:
                                            level:
                                              nullable: true
                                              type: string
                                            role:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                            user:
                                              nullable: true
                                              type: string
                                          type: object
                                        seccompProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        windowsOptions:
                                          nullable: true
                                          properties:
                                            gmsaCredentialSpec:
                                              nullable: true
                                              type: string
                                            gmsaCredentialSpecName:
                                              nullable: true
                                              type: string
                                            hostProcess:
                                              nullable: true
                                              type: boolean
                                            runAsUserName:
                                              nullable: true
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    stdin:
                                      nullable: true
                                      type: boolean
                                    stdinOnce:
                                      nullable: true
                                      type: boolean
                                    terminationMessagePath:
                                      nullable: true
                                      type: string
                                    terminationMessagePolicy:
                                      nullable: true
                                      type: string
                                    tty:
                                      nullable: true
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              nullable: true
                                              type: string
                                            nullable: true
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            nullable: true
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                          readOnly:
                                            nullable: true
                                            type: boolean
                                          recursiveReadOnly:
                                            nullable: true
                                            type: string
                                          subPath:
                                            nullable: true
                                            type: string
                                          subPathExpr:
                                            nullable: true
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      nullable: true
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              dnsConfig:
                                nullable: true
                                properties:
                                  nameservers:
                                    items:
                                      nullable: true
                                      type: string
                                    nullable: true
                                    type: array
                                  options:
                                    items:
                                      nullable: true
                                      properties:
                                        name:
                                          nullable: true
                                          type: string
                                        value:
                                          nullable: true
                                          type: string
                                      type: object
                                    nullable: true
                                    type: array
                                  searches:
                                    items:
                                      nullable: true
                                      type: string
                                    nullable: true
                                    type: array
                                type: object
                              dnsPolicy:
                                nullable: true
                                type: string
                              enableServiceLinks:
                                nullable: true
                                type: boolean
                              ephemeralContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    command:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    env:
                                      items:
                                        nullable: true
                                        properties:
                                          name:
                                            nullable: true
                                            type: string
                                          value:
                                            nullable: true
                                            type: string
                                          valueFrom:
                                            nullable: true
                                            properties:
                                              configMapKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                nullable: true
                                                properties:
                                                  apiVersion:
                                                    nullable: true
                                                    type: string
                                                  fieldPath:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                  path:
                                                    nullable: true
                                                    type: string
                                                  volumeName:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                nullable: true
                                                properties:
                                                  containerName:
                                                    nullable: true
                                                    type: string
                                                  divisor:
                                                    nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    envFrom:
                                      items:
                                        nullable: true
                                        properties:
                                          configMapRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                          prefix:
                                            nullable: true
                                            type: string
                                          secretRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    image:
                                      nullable: true
                                      type: string
                                    imagePullPolicy:
                                      nullable: true
                                      type: string
                                    lifecycle:
                                      nullable: true
                                      properties:
                                        postStart:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          nullable: true
                                          type: string
                                      type: object
                                    livenessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        nullable: true
                                        properties:
                                          containerPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          hostIP:
                                            nullable: true
                                            type: string
                                          hostPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          name:
                                            nullable: true
                                            type: string
                                          protocol:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    readinessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        nullable: true
                                        properties:
                                          resourceName:
                                            nullable: true
                                            type: string
                                          restartPolicy:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    resources:
                                      nullable: true
                                      properties:
                                        claims:
                                          items:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              request:
                                                nullable: true
                                                type: string
                                            type: object
                                          nullable: true
                                          type: array
                                        limits:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      nullable: true
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        nullable: true
                                        properties:
                                          action:
                                            nullable: true
                                            type: string
                                          exitCodes:
                                            nullable: true
                                            properties:
                                              operator:
                                                nullable: true
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  nullable: true
                                                  type: integer
                                                nullable: true
                                                type: array
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    securityContext:
                                      nullable: true
                                      properties:
                                        allowPrivilegeEscalation:
                                          nullable: true
                                          type: boolean
                                        appArmorProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        capabilities:
                                          nullable: true
                                          properties:
                                            add:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            drop:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        privileged:
                                          nullable: true
                                          type: boolean
                                        procMount:
                                          nullable: true
                                          type: string
                                        readOnlyRootFilesystem:
                                          nullable: true
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        runAsNonRoot:
                                          nullable: true
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        seLinuxOptions:
                                          nullable: true
                                          properties:
                                            level:
                                              nullable: true
                                              type: string
                                            role:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                            user:
                                              nullable: true
                                              type: string
                                          type: object
                                        seccompProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        windowsOptions:
                                          nullable: true
                                          properties:
                                            gmsaCredentialSpec:
                                              nullable: true
                                              type: string
                                            gmsaCredentialSpecName:
                                              nullable: true
                                              type: string
                                            hostProcess:
                                              nullable: true
                                              type: boolean
                                            runAsUserName:
                                              nullable: true
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    stdin:
                                      nullable: true
                                      type: boolean
                                    stdinOnce:
                                      nullable: true
                                      type: boolean
                                    targetContainerName:
                                      nullable: true
                                      type: string
                                    terminationMessagePath:
                                      nullable: true
                                      type: string
                                    terminationMessagePolicy:
                                      nullable: true
                                      type: string
                                    tty:
                                      nullable: true
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              nullable: true
                                              type: string
                                            nullable: true
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            nullable: true
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                          readOnly:
                                            nullable: true
                                            type: boolean
                                          recursiveReadOnly:
                                            nullable: true
                                            type: string
                                          subPath:
                                            nullable: true
                                            type: string
                                          subPathExpr:
                                            nullable: true
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      nullable: true
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              evictionResponders:
                                items:
                                  nullable: true
                                  properties:
                                    name:
                                      nullable: true
                                      type: string
                                    priority:
                                      format: int32
                                      nullable: true
                                      type: integer
                                  type: object
                                nullable: true
                                type: array
                              hostAliases:
                                items:
                                  nullable: true
                                  properties:
                                    hostnames:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    ip:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              hostIPC:
                                nullable: true
                                type: boolean
                              hostNetwork:
                                nullable: true
                                type: boolean
                              hostPID:
                                nullable: true
                                type: boolean
                              hostUsers:
                                nullable: true
                                type: boolean
                              hostname:
                                nullable: true
                                type: string
                              hostnameOverride:
                                nullable: true
                                type: string
                              imagePullSecrets:
                                items:
                                  nullable: true
                                  properties:
                                    name:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              initContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    command:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    env:
                                      items:
                                        nullable: true
                                        properties:
                                          name:
                                            nullable: true
                                            type: string
                                          value:
                                            nullable: true
                                            type: string
                                          valueFrom:
                                            nullable: true
                                            properties:
                                              configMapKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                nullable: true
                                                properties:
                                                  apiVersion:
                                                    nullable: true
                                                    type: string
                                                  fieldPath:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                  path:
                                                    nullable: true
                                                    type: string
                                                  volumeName:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                nullable: true
                                                properties:
                                                  containerName:
                                                    nullable: true
                                                    type: string
                                                  divisor:
                                                    nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                nullable: true
                                                properties:
                                                  key:
                                                    nullable: true
                                                    type: string
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    envFrom:
                                      items:
                                        nullable: true
                                        properties:
                                          configMapRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                          prefix:
                                            nullable: true
                                            type: string
                                          secretRef:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    image:
                                      nullable: true
                                      type: string
                                    imagePullPolicy:
                                      nullable: true
                                      type: string
                                    lifecycle:
                                      nullable: true
                                      properties:
                                        postStart:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          nullable: true
                                          properties:
                                            exec:
                                              nullable: true
                                              properties:
                                                command:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                              type: object
                                            httpGet:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      value:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                path:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  nullable: true
                                                  type: string
                                                scheme:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            sleep:
                                              nullable: true
                                              properties:
                                                seconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              nullable: true
                                              properties:
                                                host:
                                                  nullable: true
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          nullable: true
                                          type: string
                                      type: object
                                    livenessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        nullable: true
                                        properties:
                                          containerPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          hostIP:
                                            nullable: true
                                            type: string
                                          hostPort:
                                            format: int32
                                            nullable: true
                                            type: integer
                                          name:
                                            nullable: true
                                            type: string
                                          protocol:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    readinessProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        nullable: true
                                        properties:
                                          resourceName:
                                            nullable: true
                                            type: string
                                          restartPolicy:
                                            nullable: true
                                            type: string
                                        type: object
                                      nullable: true
                                      type: array
                                    resources:
                                      nullable: true
                                      properties:
                                        claims:
                                          items:
                                            nullable: true
                                            properties:
                                              name:
                                                nullable: true
                                                type: string
                                              request:
                                                nullable: true
                                                type: string
                                            type: object
                                          nullable: true
                                          type: array
                                        limits:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            nullable: true
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      nullable: true
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        nullable: true
                                        properties:
                                          action:
                                            nullable: true
                                            type: string
                                          exitCodes:
                                            nullable: true
                                            properties:
                                              operator:
                                                nullable: true
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  nullable: true
                                                  type: integer
                                                nullable: true
                                                type: array
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                    securityContext:
                                      nullable: true
                                      properties:
                                        allowPrivilegeEscalation:
                                          nullable: true
                                          type: boolean
                                        appArmorProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        capabilities:
                                          nullable: true
                                          properties:
                                            add:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                            drop:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        privileged:
                                          nullable: true
                                          type: boolean
                                        procMount:
                                          nullable: true
                                          type: string
                                        readOnlyRootFilesystem:
                                          nullable: true
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        runAsNonRoot:
                                          nullable: true
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        seLinuxOptions:
                                          nullable: true
                                          properties:
                                            level:
                                              nullable: true
                                              type: string
                                            role:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                            user:
                                              nullable: true
                                              type: string
                                          type: object
                                        seccompProfile:
                                          nullable: true
                                          properties:
                                            localhostProfile:
                                              nullable: true
                                              type: string
                                            type:
                                              nullable: true
                                              type: string
                                          type: object
                                        windowsOptions:
                                          nullable: true
                                          properties:
                                            gmsaCredentialSpec:
                                              nullable: true
                                              type: string
                                            gmsaCredentialSpecName:
                                              nullable: true
                                              type: string
                                            hostProcess:
                                              nullable: true
                                              type: boolean
                                            runAsUserName:
                                              nullable: true
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        grpc:
                                          nullable: true
                                          properties:
                                            mode:
                                              nullable: true
                                              type: string
                                            port:
                                              format: int32
                                              nullable: true
                                              type: integer
                                            service:
                                              nullable: true
                                              type: string
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                nullable: true
                                                properties:
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  value:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              nullable: true
                                              type: array
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              nullable: true
                                              type: string
                                            scheme:
                                              nullable: true
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          nullable: true
                                          type: integer
                                      type: object
                                    stdin:
                                      nullable: true
                                      type: boolean
                                    stdinOnce:
                                      nullable: true
                                      type: boolean
                                    terminationMessagePath:
                                      nullable: true
                                      type: string
                                    terminationMessagePolicy:
                                      nullable: true
                                      type: string
                                    tty:
                                      nullable: true
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              nullable: true
                                              type: string
                                            nullable: true
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            nullable: true
                                            type: string
                                          name:
                                            nullable: true
                                            type: string
                                          readOnly:
                                            nullable: true
                                            type: boolean
                                          recursiveReadOnly:
                                            nullable: true
                                            type: string
                                          subPath:
                                            nullable: true
                                            type: string
                                          subPathExpr:
                                            nullable: true
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      nullable: true
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              nodeName:
                                nullable: true
                                type: string
                              nodeSelector:
                                additionalProperties:
                                  nullable: true
                                  type: string
                                nullable: true
                                type: object
                              os:
                                nullable: true
                                properties:
                                  name:
                                    nullable: true
                                    type: string
                                type: object
                              overhead:
                                additionalProperties:
                                  nullable: true
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: object
                              preemptionPolicy:
                                nullable: true
                                type: string
                              priority:
                                format: int32
                                nullable: true
                                type: integer
                              priorityClassName:
                                nullable: true
                                type: string
                              readinessGates:
                                items:
                                  nullable: true
                                  properties:
                                    conditionType:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    resourceClaimName:
                                      nullable: true
                                      type: string
                                    resourceClaimTemplateName:
                                      nullable: true
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              resources:
                                nullable: true
                                properties:
                                  claims:
                                    items:
                                      nullable: true
                                      properties:
                                        name:
                                          nullable: true
                                          type: string
                                        request:
                                          nullable: true
                                          type: string
                                      type: object
                                    nullable: true
                                    type: array
                                  limits:
                                    additionalProperties:
                                      nullable: true
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      nullable: true
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: object
                                type: object
                              restartPolicy:
                                nullable: true
                                type: string
                              runtimeClassName:
                                nullable: true
                                type: string
                              schedulerName:
                                nullable: true
                                type: string
                              schedulingGates:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                nullable: true
                                properties:
                                  podGroupName:
                                    nullable: true
                                    type: string
                                type: object
                              securityContext:
                                nullable: true
                                properties:
                                  appArmorProfile:
                                    nullable: true
                                    properties:
                                      localhostProfile:
                                        nullable: true
                                        type: string
                                      type:
                                        nullable: true
                                        type: string
                                    type: object
                                  fsGroup:
                                    format: int64
                                    nullable: true
                                    type: integer
                                  fsGroupChangePolicy:
                                    nullable: true
                                    type: string
                                  runAsGroup:
                                    format: int64
                                    nullable: true
                                    type: integer
                                  runAsNonRoot:
                                    nullable: true
                                    type: boolean
                                  runAsUser:
                                    format: int64
                                    nullable: true
                                    type: integer
                                  seLinuxChangePolicy:
                                    nullable: true
                                    type: string
                                  seLinuxOptions:
                                    nullable: true
                                    properties:
                                      level:
                                        nullable: true
                                        type: string
                                      role:
                                        nullable: true
                                        type: string
                                      type:
                                        nullable: true
                                        type: string
                                      user:
                                        nullable: true
                                        type: string
                                    type: object
                                  seccompProfile:
                                    nullable: true
                                    properties:
                                      localhostProfile:
                                        nullable: true
                                        type: string
                                      type:
                                        nullable: true
                                        type: string
                                    type: object
                                  supplementalGroups:
                                    items:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    nullable: true
                                    type: array
                                  supplementalGroupsPolicy:
                                    nullable: true
                                    type: string
                                  sysctls:
                                    items:
                                      nullable: true
                                      properties:
                                        name:
                                          nullable: true
                                          type: string
                                        value:
                                          nullable: true
                                          type: string
                                      type: object
                                    nullable: true
                                    type: array
                                  windowsOptions:
                                    nullable: true
                                    properties:
                                      gmsaCredentialSpec:
                                        nullable: true
                                        type: string
                                      gmsaCredentialSpecName:
                                        nullable: true
                                        type: string
                                      hostProcess:
                                        nullable: true
                                        type: boolean
                                      runAsUserName:
                                        nullable: true
                                        type: string
                                    type: object
                                type: object
                              serviceAccount:
                                nullable: true
                                type: string
                              serviceAccountName:
                                nullable: true
                                type: string
                              setHostnameAsFQDN:
                                nullable: true
                                type: boolean
                              shareProcessNamespace:
                                nullable: true
                                type: boolean
                              subdomain:
                                nullable: true
                                type: string
                              terminationGracePeriodSeconds:
                                format: int64
                                nullable: true
                                type: integer
                              tolerations:
                                items:
                                  nullable: true
                                  properties:
                                    effect:
                                      nullable: true
                                      type: string
                                    key:
                                      nullable: true
                                      type: string
                                    operator:
                                      nullable: true
                                      type: string
                                    tolerationSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    value:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              topologySpreadConstraints:
                                items:
                                  nullable: true
                                  properties:
                                    labelSelector:
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          items:
                                            nullable: true
                                            properties:
                                              key:
                                                nullable: true
                                                type: string
                                              operator:
                                                nullable: true
                                                type: string
                                              values:
                                                items:
                                                  nullable: true
                                                  type: string
                                                nullable: true
                                                type: array
                                            type: object
                                          nullable: true
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: array
                                    maxSkew:
                                      format: int32
                                      nullable: true
                                      type: integer
                                    minDomains:
                                      format: int32
                                      nullable: true
                                      type: integer
                                    nodeAffinityPolicy:
                                      nullable: true
                                      type: string
                                    nodeTaintsPolicy:
                                      nullable: true
                                      type: string
                                    topologyKey:
                                      nullable: true
                                      type: string
                                    whenUnsatisfiable:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                              volumes:
                                items:
                                  properties:
                                    awsElasticBlockStore:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        partition:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        volumeID:
                                          nullable: true
                                          type: string
                                      type: object
                                    azureDisk:
                                      nullable: true
                                      properties:
                                        cachingMode:
                                          nullable: true
                                          type: string
                                        diskName:
                                          nullable: true
                                          type: string
                                        diskURI:
                                          nullable: true
                                          type: string
                                        fsType:
                                          nullable: true
                                          type: string
                                        kind:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                      type: object
                                    azureFile:
                                      nullable: true
                                      properties:
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretName:
                                          nullable: true
                                          type: string
                                        shareName:
                                          nullable: true
                                          type: string
                                      type: object
                                    cephfs:
                                      nullable: true
                                      properties:
                                        monitors:
                                          items:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: array
                                        path:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretFile:
                                          nullable: true
                                          type: string
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        user:
                                          nullable: true
                                          type: string
                                      type: object
                                    cinder:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        volumeID:
                                          nullable: true
                                          type: string
                                      type: object
                                    configMap:
                                      nullable: true
                                      properties:
                                        defaultMode:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        items:
                                          items:
                                            nullable: true
                                            properties:
                                              key:
                                                nullable: true
                                                type: string
                                              mode:
                                                format: int32
                                                nullable: true
                                                type: integer
                                              path:
                                                nullable: true
                                                type: string
                                              user:
                                                format: int64
                                                nullable: true
                                                type: integer
                                            type: object
                                          nullable: true
                                          type: array
                                        name:
                                          nullable: true
                                          type: string
                                        optional:
                                          nullable: true
                                          type: boolean
                                      type: object
                                    csi:
                                      nullable: true
                                      properties:
                                        driver:
                                          nullable: true
                                          type: string
                                        fsType:
                                          nullable: true
                                          type: string
                                        nodePublishSecretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        volumeAttributes:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: object
                                      type: object
                                    downwardAPI:
                                      nullable: true
                                      properties:
                                        defaultMode:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        items:
                                          items:
                                            nullable: true
                                            properties:
                                              fieldRef:
                                                nullable: true
                                                properties:
                                                  apiVersion:
                                                    nullable: true
                                                    type: string
                                                  fieldPath:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              mode:
                                                format: int32
                                                nullable: true
                                                type: integer
                                              path:
                                                nullable: true
                                                type: string
                                              resourceFieldRef:
                                                nullable: true
                                                properties:
                                                  containerName:
                                                    nullable: true
                                                    type: string
                                                  divisor:
                                                    nullable: true
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    nullable: true
                                                    type: string
                                                type: object
                                              user:
                                                format: int64
                                                nullable: true
                                                type: integer
                                            type: object
                                          nullable: true
                                          type: array
                                      type: object
                                    emptyDir:
                                      nullable: true
                                      properties:
                                        medium:
                                          nullable: true
                                          type: string
                                        mode:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        sizeLimit:
                                          nullable: true
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                    ephemeral:
                                      nullable: true
                                      properties:
                                        volumeClaimTemplate:
                                          nullable: true
                                          properties:
                                            metadata:
                                              nullable: true
                                              properties:
                                                annotations:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                                creationTimestamp:
                                                  format: date-time
                                                  nullable: true
                                                  type: string
                                                deletionGracePeriodSeconds:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                                deletionTimestamp:
                                                  format: date-time
                                                  nullable: true
                                                  type: string
                                                finalizers:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                generateName:
                                                  nullable: true
                                                  type: string
                                                generation:
                                                  format: int64
                                                  nullable: true
                                                  type: integer
                                                labels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                                managedFields:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      apiVersion:
                                                        nullable: true
                                                        type: string
                                                      fieldsType:
                                                        nullable: true
                                                        type: string
                                                      fieldsV1:
                                                        nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      manager:
                                                        nullable: true
                                                        type: string
                                                      operation:
                                                        nullable: true
                                                        type: string
                                                      subresource:
                                                        nullable: true
                                                        type: string
                                                      time:
                                                        format: date-time
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                name:
                                                  nullable: true
                                                  type: string
                                                namespace:
                                                  nullable: true
                                                  type: string
                                                ownerReferences:
                                                  items:
                                                    nullable: true
                                                    properties:
                                                      apiVersion:
                                                        nullable: true
                                                        type: string
                                                      blockOwnerDeletion:
                                                        nullable: true
                                                        type: boolean
                                                      controller:
                                                        nullable: true
                                                        type: boolean
                                                      kind:
                                                        nullable: true
                                                        type: string
                                                      name:
                                                        nullable: true
                                                        type: string
                                                      uid:
                                                        nullable: true
                                                        type: string
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                resourceVersion:
                                                  nullable: true
                                                  type: string
                                                selfLink:
                                                  nullable: true
                                                  type: string
                                                uid:
                                                  nullable: true
                                                  type: string
                                              type: object
                                            spec:
                                              nullable: true
                                              properties:
                                                accessModes:
                                                  items:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: array
                                                dataSource:
                                                  nullable: true
                                                  properties:
                                                    apiGroup:
                                                      nullable: true
                                                      type: string
                                                    kind:
                                                      nullable: true
                                                      type: string
                                                    name:
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                dataSourceRef:
                                                  nullable: true
                                                  properties:
                                                    apiGroup:
                                                      nullable: true
                                                      type: string
                                                    kind:
                                                      nullable: true
                                                      type: string
                                                    name:
                                                      nullable: true
                                                      type: string
                                                    namespace:
                                                      nullable: true
                                                      type: string
                                                  type: object
                                                resources:
                                                  nullable: true
                                                  properties:
                                                    limits:
                                                      additionalProperties:
                                                        nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      nullable: true
                                                      type: object
                                                    requests:
                                                      additionalProperties:
                                                        nullable: true
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                selector:
                                                  nullable: true
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        nullable: true
                                                        properties:
                                                          key:
                                                            nullable: true
                                                            type: string
                                                          operator:
                                                            nullable: true
                                                            type: string
                                                          values:
                                                            items:
                                                              nullable: true
                                                              type: string
                                                            nullable: true
                                                            type: array
                                                        type: object
                                                      nullable: true
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        nullable: true
                                                        type: string
                                                      nullable: true
                                                      type: object
                                                  type: object
                                                storageClassName:
                                                  nullable: true
                                                  type: string
                                                volumeAttributesClassName:
                                                  nullable: true
                                                  type: string
                                                volumeMode:
                                                  nullable: true
                                                  type: string
                                                volumeName:
                                                  nullable: true
                                                  type: string
                                              type: object
                                          type: object
                                      type: object
                                    fc:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        lun:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        targetWWNs:
                                          items:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: array
                                        wwids:
                                          items:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: array
                                      type: object
                                    flexVolume:
                                      nullable: true
                                      properties:
                                        driver:
                                          nullable: true
                                          type: string
                                        fsType:
                                          nullable: true
                                          type: string
                                        options:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: object
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                      type: object
                                    flocker:
                                      nullable: true
                                      properties:
                                        datasetName:
                                          nullable: true
                                          type: string
                                        datasetUUID:
                                          nullable: true
                                          type: string
                                      type: object
                                    gcePersistentDisk:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        partition:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        pdName:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                      type: object
                                    gitRepo:
                                      nullable: true
                                      properties:
                                        directory:
                                          nullable: true
                                          type: string
                                        repository:
                                          nullable: true
                                          type: string
                                        revision:
                                          nullable: true
                                          type: string
                                      type: object
                                    glusterfs:
                                      nullable: true
                                      properties:
                                        endpoints:
                                          nullable: true
                                          type: string
                                        path:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                      type: object
                                    hostPath:
                                      nullable: true
                                      properties:
                                        path:
                                          nullable: true
                                          type: string
                                        type:
                                          nullable: true
                                          type: string
                                      type: object
                                    image:
                                      nullable: true
                                      properties:
                                        pullPolicy:
                                          nullable: true
                                          type: string
                                        reference:
                                          nullable: true
                                          type: string
                                      type: object
                                    iscsi:
                                      nullable: true
                                      properties:
                                        chapAuthDiscovery:
                                          nullable: true
                                          type: boolean
                                        chapAuthSession:
                                          nullable: true
                                          type: boolean
                                        fsType:
                                          nullable: true
                                          type: string
                                        initiatorName:
                                          nullable: true
                                          type: string
                                        iqn:
                                          nullable: true
                                          type: string
                                        iscsiInterface:
                                          nullable: true
                                          type: string
                                        lun:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        portals:
                                          items:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: array
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        targetPortal:
                                          nullable: true
                                          type: string
                                      type: object
                                    name:
                                      type: string
                                    nfs:
                                      nullable: true
                                      properties:
                                        path:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        server:
                                          nullable: true
                                          type: string
                                      type: object
                                    persistentVolumeClaim:
                                      nullable: true
                                      properties:
                                        claimName:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                      type: object
                                    photonPersistentDisk:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        pdID:
                                          nullable: true
                                          type: string
                                      type: object
                                    portworxVolume:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        volumeID:
                                          nullable: true
                                          type: string
                                      type: object
                                    projected:
                                      nullable: true
                                      properties:
                                        defaultMode:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        sources:
                                          items:
                                            nullable: true
                                            properties:
                                              clusterTrustBundle:
                                                nullable: true
                                                properties:
                                                  labelSelector:
                                                    nullable: true
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          nullable: true
                                                          properties:
                                                            key:
                                                              nullable: true
                                                              type: string
                                                            operator:
                                                              nullable: true
                                                              type: string
                                                            values:
                                                              items:
                                                                nullable: true
                                                                type: string
                                                              nullable: true
                                                              type: array
                                                          type: object
                                                        nullable: true
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          nullable: true
                                                          type: string
                                                        nullable: true
                                                        type: object
                                                    type: object
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                  path:
                                                    nullable: true
                                                    type: string
                                                  signerName:
                                                    nullable: true
                                                    type: string
                                                  user:
                                                    format: int64
                                                    nullable: true
                                                    type: integer
                                                type: object
                                              configMap:
                                                nullable: true
                                                properties:
                                                  items:
                                                    items:
                                                      nullable: true
                                                      properties:
                                                        key:
                                                          nullable: true
                                                          type: string
                                                        mode:
                                                          format: int32
                                                          nullable: true
                                                          type: integer
                                                        path:
                                                          nullable: true
                                                          type: string
                                                        user:
                                                          format: int64
                                                          nullable: true
                                                          type: integer
                                                      type: object
                                                    nullable: true
                                                    type: array
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                              downwardAPI:
                                                nullable: true
                                                properties:
                                                  items:
                                                    items:
                                                      nullable: true
                                                      properties:
                                                        fieldRef:
                                                          nullable: true
                                                          properties:
                                                            apiVersion:
                                                              nullable: true
                                                              type: string
                                                            fieldPath:
                                                              nullable: true
                                                              type: string
                                                          type: object
                                                        mode:
                                                          format: int32
                                                          nullable: true
                                                          type: integer
                                                        path:
                                                          nullable: true
                                                          type: string
                                                        resourceFieldRef:
                                                          nullable: true
                                                          properties:
                                                            containerName:
                                                              nullable: true
                                                              type: string
                                                            divisor:
                                                              nullable: true
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            resource:
                                                              nullable: true
                                                              type: string
                                                          type: object
                                                        user:
                                                          format: int64
                                                          nullable: true
                                                          type: integer
                                                      type: object
                                                    nullable: true
                                                    type: array
                                                type: object
                                              podCertificate:
                                                nullable: true
                                                properties:
                                                  certificateChainPath:
                                                    nullable: true
                                                    type: string
                                                  credentialBundlePath:
                                                    nullable: true
                                                    type: string
                                                  keyPath:
                                                    nullable: true
                                                    type: string
                                                  keyType:
                                                    nullable: true
                                                    type: string
                                                  maxExpirationSeconds:
                                                    format: int32
                                                    nullable: true
                                                    type: integer
                                                  signerName:
                                                    nullable: true
                                                    type: string
                                                  user:
                                                    format: int64
                                                    nullable: true
                                                    type: integer
                                                  userAnnotations:
                                                    additionalProperties:
                                                      nullable: true
                                                      type: string
                                                    nullable: true
                                                    type: object
                                                type: object
                                              secret:
                                                nullable: true
                                                properties:
                                                  items:
                                                    items:
                                                      nullable: true
                                                      properties:
                                                        key:
                                                          nullable: true
                                                          type: string
                                                        mode:
                                                          format: int32
                                                          nullable: true
                                                          type: integer
                                                        path:
                                                          nullable: true
                                                          type: string
                                                        user:
                                                          format: int64
                                                          nullable: true
                                                          type: integer
                                                      type: object
                                                    nullable: true
                                                    type: array
                                                  name:
                                                    nullable: true
                                                    type: string
                                                  optional:
                                                    nullable: true
                                                    type: boolean
                                                type: object
                                              serviceAccountToken:
                                                nullable: true
                                                properties:
                                                  audience:
                                                    nullable: true
                                                    type: string
                                                  expirationSeconds:
                                                    format: int64
                                                    nullable: true
                                                    type: integer
                                                  path:
                                                    nullable: true
                                                    type: string
                                                  user:
                                                    format: int64
                                                    nullable: true
                                                    type: integer
                                                type: object
                                            type: object
                                          nullable: true
                                          type: array
                                      type: object
                                    quobyte:
                                      nullable: true
                                      properties:
                                        group:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        registry:
                                          nullable: true
                                          type: string
                                        tenant:
                                          nullable: true
                                          type: string
                                        user:
                                          nullable: true
                                          type: string
                                        volume:
                                          nullable: true
                                          type: string
                                      type: object
                                    rbd:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        image:
                                          nullable: true
                                          type: string
                                        keyring:
                                          nullable: true
                                          type: string
                                        monitors:
                                          items:
                                            nullable: true
                                            type: string
                                          nullable: true
                                          type: array
                                        pool:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        user:
                                          nullable: true
                                          type: string
                                      type: object
                                    scaleIO:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        gateway:
                                          nullable: true
                                          type: string
                                        protectionDomain:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        sslEnabled:
                                          nullable: true
                                          type: boolean
                                        storageMode:
                                          nullable: true
                                          type: string
                                        storagePool:
                                          nullable: true
                                          type: string
                                        system:
                                          nullable: true
                                          type: string
                                        volumeName:
                                          nullable: true
                                          type: string
                                      type: object
                                    secret:
                                      nullable: true
                                      properties:
                                        defaultMode:
                                          format: int32
                                          nullable: true
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          nullable: true
                                          type: integer
                                        items:
                                          items:
                                            nullable: true
                                            properties:
                                              key:
                                                nullable: true
                                                type: string
                                              mode:
                                                format: int32
                                                nullable: true
                                                type: integer
                                              path:
                                                nullable: true
                                                type: string
                                              user:
                                                format: int64
                                                nullable: true
                                                type: integer
                                            type: object
                                          nullable: true
                                          type: array
                                        optional:
                                          nullable: true
                                          type: boolean
                                        secretName:
                                          nullable: true
                                          type: string
                                      type: object
                                    storageos:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        readOnly:
                                          nullable: true
                                          type: boolean
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              nullable: true
                                              type: string
                                          type: object
                                        volumeName:
                                          nullable: true
                                          type: string
                                        volumeNamespace:
                                          nullable: true
                                          type: string
                                      type: object
                                    vsphereVolume:
                                      nullable: true
                                      properties:
                                        fsType:
                                          nullable: true
                                          type: string
                                        storagePolicyID:
                                          nullable: true
                                          type: string
                                        storagePolicyName:
                                          nullable: true
                                          type: string
                                        volumePath:
                                          nullable: true
                                          type: string
                                      type: object
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            type: object
                        type: object
                      ttlSecondsAfterFinished:
                        format: int32
                        nullable: true
                        type: integer
                    type: object
                type: object
              maxActiveJobs:
                description: >-
                  Under concurrencyPolicy "Allow", holds the next run while this many Jobs are
                  active.
                format: int32
                nullable: true
                type: integer
              maxCatchUpRuns:
                description: |-
                  Under missedRunPolicy "All", how many of the newest waiting slots to keep: 1 to 1000, and
                  100 when absent.
                format: int32
                nullable: true
                type: integer
              missedRunPolicy:
                description: |-
                  What to do with slots that were held by suspension or "Forbid", or passed in an outage.
                  "Latest" (when absent) runs the newest. "All" runs them oldest first. "Skip" drops held
                  slots, and any later than startingDeadlineSeconds (60 when absent).
                enum:
                - Latest
                - All
                - Skip
                - null
                nullable: true
                type: string
              notAfter:
                description: No slot after this RFC 3339 time runs.
                nullable: true
                type: string
              notBefore:
                description: No slot before this RFC 3339 time runs.
                nullable: true
                type: string
              pauseAfterFailures:
                description: |-
                  Stops scheduling after this many failed runs in a row, until the spec changes or a manual
                  run succeeds.
                format: int32
                nullable: true
                type: integer
              schedule:
                description: |-
                  When to run: five cron fields (minute, hour, day of month, month, day of week), a
                  descriptor such as "@daily", or "@every 90m", which counts from the object's creation.
                  A day field may also be L, L-2, LW or 15W (day of month), or FRIL or TUE#3 (day of week).
                type: string
              startingDeadlineSeconds:
                description: A run that is later than this many seconds is not started. No limit when absent.
                format: int64
                nullable: true
                type: integer
              succeedWithinSeconds:
                description: |-
                  How long after a slot, and its jitter, a run must have succeeded before the CronJob is
                  Overdue. When absent: by the next slot, and never less than an hour.
                format: int64
                nullable: true
                type: integer
              successfulJobsHistoryLimit:
                description: How many succeeded Jobs to keep. Defaults to 3.
                format: int32
                nullable: true
                type: integer
              suspend:
                description: Holds scheduled runs while true. Active Jobs and manual runs are not affected.
                nullable: true
                type: boolean
              timeZone:
                description: The IANA time zone of the schedules, such as "Europe/Berlin". UTC when absent.
                nullable: true
                type: string
            required:
            - jobTemplate
            - schedule
            type: object
          status:
            description: What has run, what runs next, and what is wrong.
            nullable: true
            properties:
              active:
                description: The Jobs that have not finished; the oldest 200, if there are more.
                items:
                  description: A reference to a Job.
                  properties:
                    apiVersion:
                      description: Always "batch/v1".
                      nullable: true
                      type: string
                    kind:
                      description: Always "Job".
                      nullable: true
                      type: string
                    name:
                      description: The Job's name.
                      nullable: true
                      type: string
                    namespace:
                      description: The Job's namespace.
                      nullable: true
                      type: string
                    neverStarted:
                      description: >-
                        True if it is stuck and none of its containers has ever run; false once one is
                        known to have.
                      nullable: true
                      type: boolean
                    stuck:
                      description: Why the Job cannot get a container running.
                      nullable: true
                      type: string
                    templateHash:
                      description: >-
                        For a Job that carries no digest of its template, that of the template when it
                        was first seen.
                      nullable: true
                      type: string
                    uid:
                      description: The Job's UID.
                      nullable: true
                      type: string
                  type: object
                type: array
              activeCount:
                description: How many Jobs have not finished.
                format: int64
                nullable: true
                type: integer
              conditions:
                description: |-
                  Available (slots are being scheduled), Progressing (a Job is active), Degraded
                  (something needs attention) and Stalled (the spec is invalid).
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      nullable: true
                      type: string
                    observedGeneration:
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      nullable: true
                      type: string
                    status:
                      nullable: true
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              consecutiveFailures:
                description: Failed runs in a row, since the spec last changed.
                format: int32
                nullable: true
                type: integer
              excusedThrough:
                description: |-
                  No success is due for a slot up to this time, as the CronJob was then resumed, rescheduled
                  or taken over, or had no slot.
                format: date-time
                nullable: true
                type: string
              health:
                description: Healthy, Suspended, Held, or the reason why Degraded is true.
                nullable: true
                type: string
              heldSlot:
                description: The newest slot that is waiting for an active Job.
                format: date-time
                nullable: true
                type: string
              heldUntil:
                description: When the hold on the CronJob or on its namespace ends.
                format: date-time
                nullable: true
                type: string
              lastBackfillEndTime:
                description: The latest end of a backfill that has been recorded.
                format: date-time
                nullable: true
                type: string
              lastFinishedJob:
                description: The Job that finished last, leaving out backfills of old slots.
                nullable: true
                properties:
                  cause:
                    description: How it failed.
                    nullable: true
                    type: string
                  name:
                    description: The Job's name.
                    type: string
                  succeeded:
                    description: Whether it succeeded.
                    type: boolean
                  time:
                    description: The latest time at which any Job has finished.
                    format: date-time
                    type: string
                required:
                - name
                - succeeded
                - time
                type: object
              lastMissedTime:
                description: When a slot was last given up, other than one that passed during a suspension.
                format: date-time
                nullable: true
                type: string
              lastScheduleTime:
                description: The latest slot that was given a Job. It never goes back.
                format: date-time
                nullable: true
                type: string
              lastSuccessfulTime:
                description: When a Job last succeeded.
                format: date-time
                nullable: true
                type: string
              limitsHash:
                description: >-
                  A digest of notBefore, notAfter, exclusions and calendars, by which the
                  controller notices an edit.
                nullable: true
                type: string
              manualJobs:
                description: >-
                  The Jobs of the last 20 run-now values that were carried out or dropped, oldest
                  first.
                items:
                  type: string
                type: array
              namespaceHeldUntil:
                description: When the hold on its namespace ends, for a leader that may not watch Namespaces.
                format: date-time
                nullable: true
                type: string
              nextScheduleTime:
                description: The next slot, before jitter. Absent while nothing is scheduled.
                format: date-time
                nullable: true
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              observedUID:
                description: >-
                  The UID of the object that this status describes, by which the controller
                  notices a restore.
                nullable: true
                type: string
              recentRuns:
                description: The last 10 runs, newest first. Slots that were missed in a row share one entry.
                items:
                  description: How one run ended, or that slots in a row were missed.
                  properties:
                    cause:
                      description: Why it failed, never started or was missed.
                      nullable: true
                      type: string
                    durationSeconds:
                      description: How long the Job took.
                      format: int64
                      nullable: true
                      type: integer
                    job:
                      description: The Job's name. Missed slots have none.
                      nullable: true
                      type: string
                    overridden:
                      description: True for a manual run that was given other arguments or more environment.
                      nullable: true
                      type: boolean
                    result:
                      description: |-
                        Succeeded, Failed, NeverStarted, Missed, or Removed for a Job that was replaced or deleted
                        while it was active.
                      enum:
                      - Succeeded
                      - Failed
                      - NeverStarted
                      - Missed
                      - Removed
                      type: string
                    scheduledAt:
                      description: The slot, the last of the missed slots, or when a manual run began.
                      format: date-time
                      type: string
                    slots:
                      description: How many slots were missed.
                      format: int64
                      nullable: true
                      type: integer
                    trigger:
                      description: Schedule, Manual or Backfill.
                      enum:
                      - Schedule
                      - Backfill
                      - Manual
                      type: string
                  required:
                  - result
                  - scheduledAt
                  - trigger
                  type: object
                type: array
              scheduleHash:
                description: A digest of the schedules and zone, by which the controller notices an edit.
                nullable: true
                type: string
              settledThrough:
                description: >-
                  No slot up to this time will run. Present only when it is later than
                  lastScheduleTime.
                format: date-time
                nullable: true
                type: string
              standingBy:
                description: True while its slots are left to the batch/v1 CronJob that it replaces.
                nullable: true
                type: boolean
              startFault:
                description: >-
                  What a check ahead of the slot has found that would stop the next run from
                  starting.
                nullable: true
                properties:
                  cause:
                    description: What was found.
                    type: string
                  certain:
                    description: >-
                      False if the real pod may fare better than the dry run, so that a success
                      overrules it.
                    type: boolean
                  since:
                    description: When it was first found.
                    format: date-time
                    type: string
                  templateHash:
                    description: The digest of the template that was checked.
                    type: string
                required:
                - cause
                - certain
                - since
                - templateHash
                type: object
              starting:
                description: |-
                  The Job that is being created, if its time to live is too short for it to be the only
                  record of its run.
                nullable: true
                properties:
                  job:
                    description: The Job's name.
                    type: string
                  slot:
                    description: Its slot. A manual run has none.
                    format: date-time
                    nullable: true
                    type: string
                required:
                - job
                type: object
              successDueTime:
                description: >-
                  When the CronJob becomes Overdue unless a run succeeds. Absent while it is
                  suspended or held.
                format: date-time
                nullable: true
                type: string
              successOwed:
                description: >-
                  A success that was still due when a hold began or a Calendar changed, and stays
                  due.
                nullable: true
                properties:
                  slot:
                    description: A run of this slot or a later one must succeed.
                    format: date-time
                    type: string
                  time:
                    description: It must have done so by this time.
                    format: date-time
                    type: string
                required:
                - slot
                - time
                type: object
              takenOverAfter:
                description: |-
                  Where the runs of the batch/v1 CronJob that this one replaces had got to, if that was before
                  this one was created. The slots since then are this one's.
                format: date-time
                nullable: true
                type: string
              waitsFrom:
                description: >-
                  While a CronJob with bounds or exclusions is stopped, no slot before this time
                  waits.
                format: date-time
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: CronJob
        type: object
    served: true
    storage: true
    subresources:
      status: {}
