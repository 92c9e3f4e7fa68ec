apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cronjobs.batch.tutorial.kubebuilder.io
spec:
  group: batch.tutorial.kubebuilder.io
  names:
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
              concurrencyPolicy:
                description: |-
                  What to do when a run is due while a Job is still active: "Forbid" (the default) holds it,
                  "Allow" starts it alongside, and "Replace" deletes the active Job first.
                enum:
                - Allow
                - Forbid
                - Replace
                - null
                nullable: true
                type: string
              exclusions:
                description: >-
                  Up to 500 sets of slots to leave out. Each has date, or from and to, or
                  schedule.
                items:
                  description: Slots to leave out.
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
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      creationTimestamp:
                        format: date-time
                        type: string
                      deletionGracePeriodSeconds:
                        format: int64
                        type: integer
                      deletionTimestamp:
                        format: date-time
                        type: string
                      finalizers:
                        items:
                          type: string
                        type: array
                      generateName:
                        type: string
                      generation:
                        format: int64
                        type: integer
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      managedFields:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            fieldsType:
                              type: string
                            fieldsV1:
                              x-kubernetes-preserve-unknown-fields: true
                            manager:
                              type: string
                            operation:
                              type: string
                            subresource:
                              type: string
                            time:
                              format: date-time
                              type: string
                          type: object
                        type: array
                      name:
                        type: string
                      namespace:
                        type: string
                      ownerReferences:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            blockOwnerDeletion:
                              type: boolean
                            controller:
                              type: boolean
                            kind:
                              type: string
                            name:
                              type: string
                            uid:
                              type: string
                          type: object
                        type: array
                      resourceVersion:
                        type: string
                      selfLink:
                        type: string
                      uid:
                        type: string
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        format: int64
                        type: integer
                      backoffLimit:
                        format: int32
                        type: integer
                      backoffLimitPerIndex:
                        format: int32
                        type: integer
                      completionMode:
                        type: string
                      completions:
                        format: int32
                        type: integer
                      managedBy:
                        type: string
                      manualSelector:
                        type: boolean
                      maxFailedIndexes:
                        format: int32
                        type: integer
                      parallelism:
                        format: int32
                        type: integer
                      podFailurePolicy:
                        properties:
                          rules:
                            items:
                              properties:
                                action:
                                  type: string
                                onExitCodes:
                                  properties:
                                    containerName:
                                      type: string
                                    operator:
                                      type: string
                                    values:
                                      items:
                                        format: int32
                                        type: integer
                                      type: array
                                  type: object
                                onPodConditions:
                                  items:
                                    properties:
                                      status:
                                        type: string
                                      type:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            type: array
                        type: object
                      podReplacementPolicy:
                        type: string
                      scheduling:
                        properties:
                          disruptionMode:
                            properties:
                              all:
                                type: object
                              single:
                                type: object
                            type: object
                          resourceClaims:
                            items:
                              properties:
                                name:
                                  type: string
                                resourceClaimName:
                                  type: string
                                resourceClaimTemplateName:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          schedulingConstraints:
                            properties:
                              topology:
                                items:
                                  properties:
                                    key:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          schedulingPolicy:
                            properties:
                              basic:
                                type: object
                              gang:
                                properties:
                                  minCount:
                                    format: int32
                                    type: integer
                                type: object
                            type: object
                        type: object
                      selector:
                        properties:
                          matchExpressions:
                            items:
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  items:
                                    type: string
                                  type: array
                              type: object
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      successPolicy:
                        properties:
                          rules:
                            items:
                              properties:
                                succeededCount:
                                  format: int32
                                  type: integer
                                succeededIndexes:
                                  type: string
                              type: object
                            type: array
                        type: object
                      suspend:
                        type: boolean
                      template:
                        properties:
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              creationTimestamp:
                                format: date-time
                                type: string
                              deletionGracePeriodSeconds:
                                format: int64
                                type: integer
                              deletionTimestamp:
                                format: date-time
                                type: string
                              finalizers:
                                items:
                                  type: string
                                type: array
                              generateName:
                                type: string
                              generation:
                                format: int64
                                type: integer
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              managedFields:
                                items:
                                  properties:
                                    apiVersion:
                                      type: string
                                    fieldsType:
                                      type: string
                                    fieldsV1:
                                      x-kubernetes-preserve-unknown-fields: true
                                    manager:
                                      type: string
                                    operation:
                                      type: string
                                    subresource:
                                      type: string
                                    time:
                                      format: date-time
                                      type: string
                                  type: object
                                type: array
                              name:
                                type: string
                              namespace:
                                type: string
                              ownerReferences:
                                items:
                                  properties:
                                    apiVersion:
                                      type: string
                                    blockOwnerDeletion:
                                      type: boolean
                                    controller:
                                      type: boolean
                                    kind:
                                      type: string
                                    name:
                                      type: string
                                    uid:
                                      type: string
                                  type: object
                                type: array
                              resourceVersion:
                                type: string
                              selfLink:
                                type: string
                              uid:
                                type: string
                            type: object
                          spec:
                            properties:
                              activeDeadlineSeconds:
                                format: int64
                                type: integer
                              affinity:
                                properties:
                                  nodeAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            preference:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            type: array
                                        type: object
                                    type: object
                                  podAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                topologyKey:
                                                  type: string
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  podAntiAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                topologyKey:
                                                  type: string
                                              type: object
                                            weight:
                                              format: int32
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                type: object
                              automountServiceAccountToken:
                                type: boolean
                              containers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      type: array
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            type: string
                                        type: object
                                      type: array
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        properties:
                                          resourceName:
                                            type: string
                                          restartPolicy:
                                            type: string
                                        type: object
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            type: object
                                          type: array
                                        limits:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          exitCodes:
                                            properties:
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  type: integer
                                                type: array
                                            type: object
                                        type: object
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          type: integer
                                        seLinuxOptions:
                                          properties:
                                            level:
                                              type: string
                                            role:
                                              type: string
                                            type:
                                              type: string
                                            user:
                                              type: string
                                          type: object
                                        seccompProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              dnsConfig:
                                properties:
                                  nameservers:
                                    items:
                                      type: string
                                    type: array
                                  options:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  searches:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              dnsPolicy:
                                type: string
                              enableServiceLinks:
                                type: boolean
                              ephemeralContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      type: array
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            type: string
                                        type: object
                                      type: array
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        properties:
                                          resourceName:
                                            type: string
                                          restartPolicy:
                                            type: string
                                        type: object
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            type: object
                                          type: array
                                        limits:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          exitCodes:
                                            properties:
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  type: integer
                                                type: array
                                            type: object
                                        type: object
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          type: integer
                                        seLinuxOptions:
                                          properties:
                                            level:
                                              type: string
                                            role:
                                              type: string
                                            type:
                                              type: string
                                            user:
                                              type: string
                                          type: object
                                        seccompProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    targetContainerName:
                                      type: string
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              evictionResponders:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    priority:
                                      format: int32
                                      type: integer
                                  type: object
                                type: array
                              hostAliases:
                                items:
                                  properties:
                                    hostnames:
                                      items:
                                        type: string
                                      type: array
                                    ip:
                                      type: string
                                  type: object
                                type: array
                              hostIPC:
                                type: boolean
                              hostNetwork:
                                type: boolean
                              hostPID:
                                type: boolean
                              hostUsers:
                                type: boolean
                              hostname:
                                type: string
                              hostnameOverride:
                                type: string
                              imagePullSecrets:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                                type: array
                              initContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                type: object
                                              fileKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    type: string
                                                type: object
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                            type: object
                                        type: object
                                      type: array
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    properties:
                                                      name:
                                                        type: string
                                                      value:
                                                        type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  format: int64
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  nullable: true
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            type: string
                                        type: object
                                      type: array
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        properties:
                                          resourceName:
                                            type: string
                                          restartPolicy:
                                            type: string
                                        type: object
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            type: object
                                          type: array
                                        limits:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          exitCodes:
                                            properties:
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  format: int32
                                                  type: integer
                                                type: array
                                            type: object
                                        type: object
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          format: int64
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          type: integer
                                        seLinuxOptions:
                                          properties:
                                            level:
                                              type: string
                                            role:
                                              type: string
                                            type:
                                              type: string
                                            user:
                                              type: string
                                          type: object
                                        seccompProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          format: int32
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          format: int32
                                          type: integer
                                        periodSeconds:
                                          format: int32
                                          type: integer
                                        successThreshold:
                                          format: int32
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              nullable: true
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        timeoutSeconds:
                                          format: int32
                                          type: integer
                                      type: object
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              nodeName:
                                type: string
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                type: object
                              os:
                                properties:
                                  name:
                                    type: string
                                type: object
                              overhead:
                                additionalProperties:
                                  x-kubernetes-preserve-unknown-fields: true
                                type: object
                              preemptionPolicy:
                                type: string
                              priority:
                                format: int32
                                type: integer
                              priorityClassName:
                                type: string
                              readinessGates:
                                items:
                                  properties:
                                    conditionType:
                                      type: string
                                  type: object
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    resourceClaimName:
                                      type: string
                                    resourceClaimTemplateName:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              resources:
                                properties:
                                  claims:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        request:
                                          type: string
                                      type: object
                                    type: array
                                  limits:
                                    additionalProperties:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                type: object
                              restartPolicy:
                                type: string
                              runtimeClassName:
                                type: string
                              schedulerName:
                                type: string
                              schedulingGates:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                properties:
                                  podGroupName:
                                    type: string
                                type: object
                              securityContext:
                                properties:
                                  appArmorProfile:
                                    properties:
                                      localhostProfile:
                                        type: string
                                      type:
                                        type: string
                                    type: object
                                  fsGroup:
                                    format: int64
                                    type: integer
                                  fsGroupChangePolicy:
                                    type: string
                                  runAsGroup:
                                    format: int64
                                    type: integer
                                  runAsNonRoot:
                                    type: boolean
                                  runAsUser:
                                    format: int64
                                    type: integer
                                  seLinuxChangePolicy:
                                    type: string
                                  seLinuxOptions:
                                    properties:
                                      level:
                                        type: string
                                      role:
                                        type: string
                                      type:
                                        type: string
                                      user:
                                        type: string
                                    type: object
                                  seccompProfile:
                                    properties:
                                      localhostProfile:
                                        type: string
                                      type:
                                        type: string
                                    type: object
                                  supplementalGroups:
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                  supplementalGroupsPolicy:
                                    type: string
                                  sysctls:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  windowsOptions:
                                    properties:
                                      gmsaCredentialSpec:
                                        type: string
                                      gmsaCredentialSpecName:
                                        type: string
                                      hostProcess:
                                        type: boolean
                                      runAsUserName:
                                        type: string
                                    type: object
                                type: object
                              serviceAccount:
                                type: string
                              serviceAccountName:
                                type: string
                              setHostnameAsFQDN:
                                type: boolean
                              shareProcessNamespace:
                                type: boolean
                              subdomain:
                                type: string
                              terminationGracePeriodSeconds:
                                format: int64
                                type: integer
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    tolerationSeconds:
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                              topologySpreadConstraints:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    maxSkew:
                                      format: int32
                                      type: integer
                                    minDomains:
                                      format: int32
                                      type: integer
                                    nodeAffinityPolicy:
                                      type: string
                                    nodeTaintsPolicy:
                                      type: string
                                    topologyKey:
                                      type: string
                                    whenUnsatisfiable:
                                      type: string
                                  type: object
                                type: array
                              volumes:
                                items:
                                  properties:
                                    awsElasticBlockStore:
                                      properties:
                                        fsType:
                                          type: string
                                        partition:
                                          format: int32
                                          type: integer
                                        readOnly:
                                          type: boolean
                                        volumeID:
                                          type: string
                                      type: object
                                    azureDisk:
                                      properties:
                                        cachingMode:
                                          type: string
                                        diskName:
                                          type: string
                                        diskURI:
                                          type: string
                                        fsType:
                                          type: string
                                        kind:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    azureFile:
                                      properties:
                                        readOnly:
                                          type: boolean
                                        secretName:
                                          type: string
                                        shareName:
                                          type: string
                                      type: object
                                    cephfs:
                                      properties:
                                        monitors:
                                          items:
                                            type: string
                                          type: array
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretFile:
                                          type: string
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        user:
                                          type: string
                                      type: object
                                    cinder:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        volumeID:
                                          type: string
                                      type: object
                                    configMap:
                                      properties:
                                        defaultMode:
                                          format: int32
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            type: object
                                          type: array
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                    csi:
                                      properties:
                                        driver:
                                          type: string
                                        fsType:
                                          type: string
                                        nodePublishSecretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        readOnly:
                                          type: boolean
                                        volumeAttributes:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    downwardAPI:
                                      properties:
                                        defaultMode:
                                          format: int32
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                type: object
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  resource:
                                                    type: string
                                                type: object
                                              user:
                                                format: int64
                                                type: integer
                                            type: object
                                          type: array
                                      type: object
                                    emptyDir:
                                      properties:
                                        medium:
                                          type: string
                                        mode:
                                          format: int32
                                          type: integer
                                        sizeLimit:
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                    ephemeral:
                                      properties:
                                        volumeClaimTemplate:
                                          properties:
                                            metadata:
                                              properties:
                                                annotations:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                creationTimestamp:
                                                  format: date-time
                                                  type: string
                                                deletionGracePeriodSeconds:
                                                  format: int64
                                                  type: integer
                                                deletionTimestamp:
                                                  format: date-time
                                                  type: string
                                                finalizers:
                                                  items:
                                                    type: string
                                                  type: array
                                                generateName:
                                                  type: string
                                                generation:
                                                  format: int64
                                                  type: integer
                                                labels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                managedFields:
                                                  items:
                                                    properties:
                                                      apiVersion:
                                                        type: string
                                                      fieldsType:
                                                        type: string
                                                      fieldsV1:
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      manager:
                                                        type: string
                                                      operation:
                                                        type: string
                                                      subresource:
                                                        type: string
                                                      time:
                                                        format: date-time
                                                        type: string
                                                    type: object
                                                  type: array
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                                ownerReferences:
                                                  items:
                                                    properties:
                                                      apiVersion:
                                                        type: string
                                                      blockOwnerDeletion:
                                                        type: boolean
                                                      controller:
                                                        type: boolean
                                                      kind:
                                                        type: string
                                                      name:
                                                        type: string
                                                      uid:
                                                        type: string
                                                    type: object
                                                  type: array
                                                resourceVersion:
                                                  type: string
                                                selfLink:
                                                  type: string
                                                uid:
                                                  type: string
                                              type: object
                                            spec:
                                              properties:
                                                accessModes:
                                                  items:
                                                    type: string
                                                  type: array
                                                dataSource:
                                                  properties:
                                                    apiGroup:
                                                      type: string
                                                    kind:
                                                      type: string
                                                    name:
                                                      type: string
                                                  type: object
                                                dataSourceRef:
                                                  properties:
                                                    apiGroup:
                                                      type: string
                                                    kind:
                                                      type: string
                                                    name:
                                                      type: string
                                                    namespace:
                                                      type: string
                                                  type: object
                                                resources:
                                                  properties:
                                                    limits:
                                                      additionalProperties:
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      type: object
                                                    requests:
                                                      additionalProperties:
                                                        x-kubernetes-preserve-unknown-fields: true
                                                      type: object
                                                  type: object
                                                selector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                storageClassName:
                                                  type: string
                                                volumeAttributesClassName:
                                                  type: string
                                                volumeMode:
                                                  type: string
                                                volumeName:
                                                  type: string
                                              type: object
                                          type: object
                                      type: object
                                    fc:
                                      properties:
                                        fsType:
                                          type: string
                                        lun:
                                          format: int32
                                          type: integer
                                        readOnly:
                                          type: boolean
                                        targetWWNs:
                                          items:
                                            type: string
                                          type: array
                                        wwids:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    flexVolume:
                                      properties:
                                        driver:
                                          type: string
                                        fsType:
                                          type: string
                                        options:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                      type: object
                                    flocker:
                                      properties:
                                        datasetName:
                                          type: string
                                        datasetUUID:
                                          type: string
                                      type: object
                                    gcePersistentDisk:
                                      properties:
                                        fsType:
                                          type: string
                                        partition:
                                          format: int32
                                          type: integer
                                        pdName:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    gitRepo:
                                      properties:
                                        directory:
                                          type: string
                                        repository:
                                          type: string
                                        revision:
                                          type: string
                                      type: object
                                    glusterfs:
                                      properties:
                                        endpoints:
                                          type: string
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    hostPath:
                                      properties:
                                        path:
                                          type: string
                                        type:
                                          type: string
                                      type: object
                                    image:
                                      properties:
                                        pullPolicy:
                                          type: string
                                        reference:
                                          type: string
                                      type: object
                                    iscsi:
                                      properties:
                                        chapAuthDiscovery:
                                          type: boolean
                                        chapAuthSession:
                                          type: boolean
                                        fsType:
                                          type: string
                                        initiatorName:
                                          type: string
                                        iqn:
                                          type: string
                                        iscsiInterface:
                                          type: string
                                        lun:
                                          format: int32
                                          type: integer
                                        portals:
                                          items:
                                            type: string
                                          type: array
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        targetPortal:
                                          type: string
                                      type: object
                                    name:
                                      type: string
                                    nfs:
                                      properties:
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        server:
                                          type: string
                                      type: object
                                    persistentVolumeClaim:
                                      properties:
                                        claimName:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    photonPersistentDisk:
                                      properties:
                                        fsType:
                                          type: string
                                        pdID:
                                          type: string
                                      type: object
                                    portworxVolume:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        volumeID:
                                          type: string
                                      type: object
                                    projected:
                                      properties:
                                        defaultMode:
                                          format: int32
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          type: integer
                                        sources:
                                          items:
                                            properties:
                                              clusterTrustBundle:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  signerName:
                                                    type: string
                                                  user:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              configMap:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        mode:
                                                          format: int32
                                                          type: integer
                                                        path:
                                                          type: string
                                                        user:
                                                          format: int64
                                                          type: integer
                                                      type: object
                                                    type: array
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              downwardAPI:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        fieldRef:
                                                          properties:
                                                            apiVersion:
                                                              type: string
                                                            fieldPath:
                                                              type: string
                                                          type: object
                                                        mode:
                                                          format: int32
                                                          type: integer
                                                        path:
                                                          type: string
                                                        resourceFieldRef:
                                                          properties:
                                                            containerName:
                                                              type: string
                                                            divisor:
                                                              x-kubernetes-preserve-unknown-fields: true
                                                            resource:
                                                              type: string
                                                          type: object
                                                        user:
                                                          format: int64
                                                          type: integer
                                                      type: object
                                                    type: array
                                                type: object
                                              podCertificate:
                                                properties:
                                                  certificateChainPath:
                                                    type: string
                                                  credentialBundlePath:
                                                    type: string
                                                  keyPath:
                                                    type: string
                                                  keyType:
                                                    type: string
                                                  maxExpirationSeconds:
                                                    format: int32
                                                    type: integer
                                                  signerName:
                                                    type: string
                                                  user:
                                                    format: int64
                                                    type: integer
                                                  userAnnotations:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              secret:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        mode:
                                                          format: int32
                                                          type: integer
                                                        path:
                                                          type: string
                                                        user:
                                                          format: int64
                                                          type: integer
                                                      type: object
                                                    type: array
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              serviceAccountToken:
                                                properties:
                                                  audience:
                                                    type: string
                                                  expirationSeconds:
                                                    format: int64
                                                    type: integer
                                                  path:
                                                    type: string
                                                  user:
                                                    format: int64
                                                    type: integer
                                                type: object
                                            type: object
                                          type: array
                                      type: object
                                    quobyte:
                                      properties:
                                        group:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        registry:
                                          type: string
                                        tenant:
                                          type: string
                                        user:
                                          type: string
                                        volume:
                                          type: string
                                      type: object
                                    rbd:
                                      properties:
                                        fsType:
                                          type: string
                                        image:
                                          type: string
                                        keyring:
                                          type: string
                                        monitors:
                                          items:
                                            type: string
                                          type: array
                                        pool:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        user:
                                          type: string
                                      type: object
                                    scaleIO:
                                      properties:
                                        fsType:
                                          type: string
                                        gateway:
                                          type: string
                                        protectionDomain:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        sslEnabled:
                                          type: boolean
                                        storageMode:
                                          type: string
                                        storagePool:
                                          type: string
                                        system:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                    secret:
                                      properties:
                                        defaultMode:
                                          format: int32
                                          type: integer
                                        defaultUser:
                                          format: int64
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            type: object
                                          type: array
                                        optional:
                                          type: boolean
                                        secretName:
                                          type: string
                                      type: object
                                    storageos:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          properties:
                                            name:
                                              type: string
                                          type: object
                                        volumeName:
                                          type: string
                                        volumeNamespace:
                                          type: string
                                      type: object
                                    vsphereVolume:
                                      properties:
                                        fsType:
                                          type: string
                                        storagePolicyID:
                                          type: string
                                        storagePolicyName:
                                          type: string
                                        volumePath:
                                          type: string
                                      type: object
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            type: object
                        type: object
                      ttlSecondsAfterFinished:
                        format: int32
                        type: integer
                    type: object
                type: object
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
                type: string
              startingDeadlineSeconds:
                description: A run that is later than this many seconds is not started. No limit when absent.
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
                description: The Jobs that have not finished.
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
                  Available (slots are being scheduled), Progressing (a Job is active) and Degraded
                  (something needs attention).
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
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
                description: Failed runs in a row. Counted only when pauseAfterFailures is set.
                format: int32
                nullable: true
                type: integer
              heldSlot:
                description: The newest slot that is waiting for an active Job.
                format: date-time
                nullable: true
                type: string
              lastFinishedJob:
                description: The Job that finished last.
                nullable: true
                properties:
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
              lastManualJob:
                description: The Job of the last run-now request that was carried out.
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
                  A digest of notBefore, notAfter and exclusions, by which the controller notices
                  an edit.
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
            type: object
        required:
        - spec
        title: CronJob
        type: object
    served: true
    storage: true
    subresources:
      status: {}
