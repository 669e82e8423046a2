{{- if .Values.istio.enabled }}
{{- $services := include "passframe.services" . | fromYaml }}
{{- range $services }}
{{- $principals := .values.principals | default list }}
{{- range .callers }}
{{- $principals = append $principals (printf "%s/ns/%s/sa/%s" $.Values.istio.trustDomain $.Release.Namespace (index $services .).name) }}
{{- end }}
---
apiVersion: security.istio.io/v1
kind: PeerAuthentication
{{ include "passframe.metadata" . }}
spec:
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
  mtls: { mode: STRICT }
  {{- with .metricsPort }}
  # Prometheus is usually outside the mesh. The network policy guards this port.
  portLevelMtls: { "{{ . }}": { mode: PERMISSIVE } }
  {{- end }}
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
{{ include "passframe.metadata" . }}
spec:
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
  action: ALLOW
  {{- /* With no rules, nobody is allowed. */}}
  {{- if or $principals .metricsPort }}
  rules:
    {{- if $principals }}
    - from: [{ source: { principals: {{ toJson $principals }} } }]
      to: [{ operation: { ports: ["{{ .port }}"] } }]
    {{- end }}
    {{- with .metricsPort }}
    - to: [{ operation: { ports: ["{{ . }}"] } }]
    {{- end }}
  {{- end }}
{{- if and .port .metricsPort }}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
{{ include "passframe.metadata" . }}
spec:
  host: {{ .name }}
  trafficPolicy:
    # One photo can take fifty times as long as another.
    loadBalancer: { simple: LEAST_REQUEST }
---
apiVersion: networking.istio.io/v1
kind: VirtualService
{{ include "passframe.metadata" . }}
spec:
  hosts: [{{ .name }}]
  http:
    - route: [{ destination: { host: {{ .name }} } }]
      retries:
        attempts: 2
        {{- /* The matcher is retried only where it never saw the call: a repeated Delete would answer "missing". */}}
        retryOn: connect-failure,refused-stream{{ if ne .component "matcher" }},reset,unavailable{{ end }}
{{- end }}
{{- end }}
{{- end }}
