{{/* A release's name, cut so that "-analyzer-headless" and a StatefulSet's suffix still fit. */}}
{{- define "passframe.prefix" -}}
{{- ternary .Release.Name (printf "%s-passframe" .Release.Name) (contains "passframe" .Release.Name) | trunc 43 | trimSuffix "-" -}}
{{- end }}

{{- define "passframe.labels" -}}
app.kubernetes.io/name: passframe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The services that run, by component: the facts that every template shares, and each one's values. */}}
{{- define "passframe.services" -}}
{{- $services := dict
  "detector" (dict "port" 50051 "metricsPort" 9101 "calls" list)
  "analyzer" (dict "port" 50052 "metricsPort" 9102 "calls" (list "detector"))
  "matcher" (dict "port" 50053 "metricsPort" 9103 "calls" (list "detector")) }}
{{- if .Values.web.enabled }}
{{- $_ := set $services "web" (dict "port" 8080 "calls" (list "detector" "analyzer" "matcher")) }}
{{- end }}
{{- if .Values.mosip.enabled }}
{{- /* It has no port: it takes its work from a queue. */}}
{{- $_ := set $services "mosip" (dict "metricsPort" 9104 "calls" (list "matcher")) }}
{{- end }}
{{- range $component, $service := $services }}
{{- $values := index $.Values $component }}
{{- $callers := list }}
{{- range $other := keys $services | sortAlpha }}
{{- if has $component (index $services $other).calls }}{{ $callers = append $callers $other }}{{ end }}
{{- end }}
{{- $autoscaled := dig "autoscaling" "enabled" false $values }}
{{- $_ := merge $service (dict
  "component" $component
  "name" (printf "%s-%s" (include "passframe.prefix" $) $component)
  "labels" (set (include "passframe.labels" $ | fromYaml) "app.kubernetes.io/component" $component)
  "callers" $callers
  "autoscaled" $autoscaled
  "mostReplicas" (ternary (dig "autoscaling" "maxReplicas" 0 $values) $values.replicas $autoscaled)
  "hasVolume" (and (eq $component "matcher") (not $.Values.matcher.milvus.secret))
  "hasProfiles" (and (not (has $component (list "matcher" "mosip"))) (not (empty $.Values.profiles)))
  "values" $values) }}
{{- end }}
{{- toYaml $services }}
{{- end }}

{{- define "passframe.metadata" -}}
metadata:
  name: {{ .name }}
  labels: {{- toYaml .labels | nindent 4 }}
{{- end }}

{{/* The spec of a claim. It takes a size and a storageClass. */}}
{{- define "passframe.claim" -}}
accessModes: [ReadWriteOnce]
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
resources: { requests: { storage: {{ .size }} } }
{{- end }}
