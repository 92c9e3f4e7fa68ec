apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloads.apps.tutorial.kubebuilder.io
spec:
  group: apps.tutorial.kubebuilder.io
  names:
    kind: Workload
    plural: workloads
    singular: workload
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.kind
      name: Kind
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          Workload runs a Deployment, DaemonSet or StatefulSet with Secrets and
          ConfigMaps mounted into it.
        properties:
          spec:
            description: A workload and the files that it needs.
            properties:
              configMaps:
                description: Up to 100 ConfigMaps to create and mount into every container.
                items:
                  description: One ConfigMap.
                  properties:
                    data:
                      additionalProperties:
                        type: string
                      description: Values as text.
                      nullable: true
                      type: object
                    mountPath:
                      description: Where to mount it. Defaults to /etc/config/NAME.
                      nullable: true
                      type: string
                    name:
                      description: The ConfigMap's name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              secrets:
                description: Up to 100 Secrets to create and mount into every container.
                items:
                  description: One Secret.
                  properties:
                    data:
                      additionalProperties:
                        type: string
                      description: Values in base64.
                      nullable: true
                      type: object
                    mountPath:
                      description: Where to mount it. Defaults to /etc/secrets/NAME.
                      nullable: true
                      type: string
                    name:
                      description: The Secret's name.
                      type: string
                    stringData:
                      additionalProperties:
                        type: string
                      description: Values as text. They override keys of the same name in data.
                      nullable: true
                      type: object
                  required:
                  - name
                  type: object
                type: array
              template:
                description: >-
                  A whole apps/v1 Deployment, DaemonSet or StatefulSet. It takes this object's
                  name.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - template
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
              ready:
                description: Whether every child exists and the workload has rolled out.
                nullable: true
                type: boolean
            type: object
        required:
        - spec
        title: Workload
        type: object
    served: true
    storage: true
    subresources:
      status: {}
