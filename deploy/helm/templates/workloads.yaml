{{- range $service := include "passframe.services" . | fromYaml }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "passframe.metadata" . }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: {{ if .hasVolume }}StatefulSet{{ else }}Deployment{{ end }}
{{ include "passframe.metadata" . }}
spec:
  {{- if not .autoscaled }}
  replicas: {{ .values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
  {{- if .hasVolume }}
  serviceName: {{ .name }}-headless
  # It only names the claim of gallery-claim.yaml. Its size must stay what it was at the first install.
  {{- $live := lookup "apps/v1" "StatefulSet" $.Release.Namespace .name }}
  {{- $size := "20Gi" }}
  {{- if $live }}{{ $size = (first $live.spec.volumeClaimTemplates).spec.resources.requests.storage }}{{ end }}
  volumeClaimTemplates:
    - metadata: { name: gallery }
      spec: {{- include "passframe.claim" (dict "size" $size "storageClass" .values.volume.storageClass) | nindent 8 }}
  {{- else }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  {{- end }}
  template: {{- include "passframe.pod" (list $ .) | nindent 4 }}
{{- if .autoscaled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "passframe.metadata" . }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ .name }} }
  minReplicas: {{ .values.autoscaling.minReplicas }}
  maxReplicas: {{ .values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .values.autoscaling.cpuPercent }} }
{{- end }}
{{- if gt (int .mostReplicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "passframe.metadata" . }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .labels | nindent 6 }}
{{- end }}
{{- end }}
