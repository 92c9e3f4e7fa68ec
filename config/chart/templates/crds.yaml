{{- /* Templates, because Helm never upgrades what is in a chart's crds/ folder. */}}
{{- if .Values.crds.install }}
{{- $files := list "batch.tutorial.kubebuilder.io_cronjobs.yaml" "batch.tutorial.kubebuilder.io_calendars.yaml" }}
{{- range .Values.enableKinds }}
{{- $files = append $files (printf "apps.tutorial.kubebuilder.io_%ss.yaml" (lower .)) }}
{{- end }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "kustomize.toolkit.fluxcd.io/prune" "disabled" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- range $files }}
{{- $crd := $.Files.Get (print "files/" .) | required (print "the chart lacks files/" .) | fromYaml }}
{{- $_ := merge $crd.metadata (dict "annotations" $keep) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
