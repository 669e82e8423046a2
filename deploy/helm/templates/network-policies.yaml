{{- if .Values.networkPolicy.enabled }}
{{- $services := include "passframe.services" . | fromYaml }}
{{- range $service := $services }}
{{- $peers := .values.allowFrom | default list }}
{{- range .callers }}
{{- $peers = append $peers (dict "podSelector" (dict "matchLabels" (index $services .).labels)) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "passframe.metadata" . }}
spec:
  podSelector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit everyone, so it is left out. */}}
  ingress:
    {{- if $peers }}
    - ports: [{ port: {{ .port }} }]
      from: {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- if and .metricsPort $.Values.networkPolicy.metricsFrom }}
    - ports: [{ port: {{ .metricsPort }} }]
      from: {{- toYaml $.Values.networkPolicy.metricsFrom | nindent 8 }}
    {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- range .calls }}
    {{- $called := index $services . }}
    - ports: [{ port: {{ $called.port }} }]
      to: [{ podSelector: { matchLabels: {{ toJson $called.labels }} } }]
    {{- end }}
    {{- if $.Values.istio.enabled }}
    - ports: [{ port: 15012 }]
      to: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: {{ quote $.Values.istio.namespace }} } } }]
    {{- end }}
    {{- range concat $.Values.networkPolicy.egress (dig "milvus" "egress" list .values) (dig "egress" list .values) }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
