{{- /* Templates, because Helm never upgrades what is in a chart's crds/ folder. */}}
{{- if .Values.crds.install }}
{{- $files := list "batch.tutorial.kubebuilder.io_cronjobs.yaml" }}
{{- range .Values.enableKinds }}
{{- $files = append $files (printf "apps.tutorial.kubebuilder.io_%ss.yaml" (lower .)) }}
{{- end }}
{{- range $files }}
{{- $crd := $.Files.Get (print "files/" .) | required (print "the chart lacks files/" .) | fromYaml }}
{{- $_ := merge $crd.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
