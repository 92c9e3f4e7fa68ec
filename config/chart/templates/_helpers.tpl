{{- define "cronwarden.labels" -}}
app.kubernetes.io/name: cronwarden
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "cronwarden.image" -}}
{{- with .Values.image }}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* Binds a role to the manager. Takes (list ROOT KIND NAME). */}}
{{- define "cronwarden.binding" -}}
{{- $root := index . 0 }}{{ $kind := index . 1 }}{{ $name := index . 2 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ $root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "cronwarden.labels" $root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: cronwarden
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{/* One webhook. Takes (list ROOT mutate|validate GROUP KIND), in lower case. */}}
{{- define "cronwarden.webhook" -}}
{{- $root := index . 0 }}{{ $verb := index . 1 }}{{ $group := index . 2 }}{{ $kind := index . 3 -}}
- name: {{ substr 0 1 $verb }}{{ $kind }}.kb.io
  admissionReviewVersions: [v1]
  clientConfig:
    service:
      name: cronwarden-webhook
      namespace: {{ $root.Release.Namespace | quote }}
      path: /{{ $verb }}-{{ $group }}-tutorial-kubebuilder-io-v1-{{ $kind }}
  failurePolicy: Fail
  sideEffects: None
  timeoutSeconds: 10
  {{- with $root.Values.webhook.namespaceSelector }}
  namespaceSelector:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- $isCronJob := eq $kind "cronjob" }}
  {{- if eq $verb "mutate" }}
  {{- $fields := ternary (list "concurrencyPolicy" "suspend" "successfulJobsHistoryLimit" "failedJobsHistoryLimit") (list "replicas" "port") $isCronJob }}
  matchConditions:
    - name: lacks-a-default
      expression: >-
        !has(object.spec) || type(object.spec) != map ||
        ["{{ join "\", \"" $fields }}"].exists(field,
        !(field in object.spec) || object.spec[field] == null || object.spec[field] == "")
  {{- else }}
  {{- $names := ternary (list "hold-until" "ignore" "replaces" "run-now") (list "ignore") $isCronJob }}
  matchConditions:
    - name: changes-what-is-judged
      expression: >-
        oldObject == null || object.metadata.generation != oldObject.metadata.generation ||
        ["{{ join "\", \"" $names }}"].exists(name,
        object.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)] !=
        oldObject.metadata.?annotations[?("batch.tutorial.kubebuilder.io/" + name)])
  {{- end }}
  rules:
    - apiGroups: [{{ $group }}.tutorial.kubebuilder.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [{{ $kind }}s]
{{- end }}

{{- define "cronwarden.webhookMetadata" -}}
name: cronwarden
labels:
  {{- include "cronwarden.labels" . | nindent 2 }}
{{- if eq .Values.certificates.mode "cert-manager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/cronwarden-serving
{{- end }}
{{- end }}
