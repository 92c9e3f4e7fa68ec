apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: webapps.apps.tutorial.kubebuilder.io
spec:
  group: apps.tutorial.kubebuilder.io
  names:
    kind: WebApp
    plural: webapps
    singular: webapp
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.image
      name: Image
      type: string
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          WebApp runs an image as a Deployment, optionally behind a Service and an
          Ingress.
        properties:
          spec:
            description: What to run, and how to reach it.
            properties:
              args:
                description: Replaces the image's arguments.
                items:
                  type: string
                nullable: true
                type: array
              command:
                description: Replaces the image's entrypoint.
                items:
                  type: string
                nullable: true
                type: array
              enableIngress:
                description: Creates an Ingress of the same name. Needs enableService.
                nullable: true
                type: boolean
              enableService:
                description: Creates a Service of the same name.
                nullable: true
                type: boolean
              env:
                description: |-
                  The container's variables, other than PORT. Viewers can read them, so take secrets from a
                  secretKeyRef.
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
              host:
                description: The Ingress's host name. Any host when absent.
                nullable: true
                type: string
              image:
                description: The container image.
                type: string
              imagePullSecrets:
                description: The Secrets with which to pull the image.
                items:
                  nullable: true
                  properties:
                    name:
                      nullable: true
                      type: string
                  type: object
                nullable: true
                type: array
              ingressClassName:
                description: The Ingress's class. The cluster's default when absent.
                nullable: true
                type: string
              port:
                description: >-
                  The port that the container listens on, also given to it as PORT. Defaults to
                  80.
                format: int32
                nullable: true
                type: integer
              replicas:
                description: How many pods to run. Defaults to 1.
                format: int32
                nullable: true
                type: integer
              resources:
                description: The container's requests and limits.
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
              securityContext:
                description: The container's security context.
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
            required:
            - image
            type: object
          status:
            description: How the rollout stands.
            nullable: true
            properties:
              conditions:
                description: Ready, Degraded and Stalled.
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
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              readyReplicas:
                description: How many pods are ready.
                format: int64
                nullable: true
                type: integer
              replicas:
                description: How many pods exist.
                format: int64
                nullable: true
                type: integer
              selector:
                description: The label selector of the pods, for autoscalers.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: WebApp
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
