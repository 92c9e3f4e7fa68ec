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
              enableIngress:
                description: Creates an Ingress of the same name. Needs enableService.
                nullable: true
                type: boolean
              enableService:
                description: Creates a Service of the same name.
                nullable: true
                type: boolean
              host:
                description: The Ingress's host name. Any host when absent.
                nullable: true
                type: string
              image:
                description: The container image.
                type: string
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
