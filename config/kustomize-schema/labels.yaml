# Written by `cronwarden crd --kustomize`.
commonAnnotations:
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/metadata/annotations
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/spec/template/metadata/annotations
commonLabels:
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/metadata/labels
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/spec/template/metadata/labels
templateLabels:
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/metadata/labels
- create: true
  group: batch.tutorial.kubebuilder.io
  kind: CronJob
  path: spec/jobTemplate/spec/template/metadata/labels
