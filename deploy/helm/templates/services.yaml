{{- range include "passframe.services" . | fromYaml }}
{{- $port := ternary "http" "grpc" (not .metricsPort) }}
{{- if .port }}
---
apiVersion: v1
kind: Service
{{ include "passframe.metadata" . }}
spec:
  selector: {{- toYaml .labels | nindent 4 }}
  ports:
    - { name: {{ $port }}, port: {{ .port }}, targetPort: {{ $port }} }
{{- end }}
{{- if .metricsPort }}
---
# One address for each ready pod, for clients that balance their own calls, and for Prometheus.
apiVersion: v1
kind: Service
{{ include "passframe.metadata" (dict "name" (printf "%s-headless" .name) "labels" .labels) }}
spec:
  clusterIP: None
  selector: {{- toYaml .labels | nindent 4 }}
  ports:
    {{- with .port }}
    - { name: grpc, port: {{ . }}, targetPort: grpc }
    {{- end }}
    - { name: http-metrics, port: {{ .metricsPort }}, targetPort: metrics }
{{- end }}
{{- end }}
