{{- with .Values.profiles }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "passframe.prefix" $ }}-profiles
  labels: {{- include "passframe.labels" $ | nindent 4 }}
data:
  {{- range $name, $text := . }}
  {{ printf "%s.toml" $name | quote }}: {{ quote $text }}
  {{- end }}
{{- end }}
