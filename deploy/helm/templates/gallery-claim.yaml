{{- /*
A StatefulSet's claim template can never change, so the chart makes the claim itself, under the name that
the StatefulSet looks for. Raising matcher.volume.size then grows the volume.
*/}}
{{- with (include "passframe.services" . | fromYaml).matcher }}
{{- if .hasVolume }}
{{- $name := printf "gallery-%s-0" .name }}
{{- $live := lookup "v1" "PersistentVolumeClaim" $.Release.Namespace $name }}
{{- if or (not $live) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "passframe.metadata" (dict "name" $name "labels" .labels) }}
  # It outlives the release, so uninstalling loses no gallery.
  annotations: { helm.sh/resource-policy: keep }
spec: {{- include "passframe.claim" .values.volume | nindent 2 }}
{{- else if ne $live.spec.resources.requests.storage (toString .values.volume.size) }}
{{- $claim := printf "--namespace %s pvc %s" $.Release.Namespace $name }}
{{- $size := printf `'{"spec":{"resources":{"requests":{"storage":"%v"}}}}'` .values.volume.size }}
{{- fail (printf "The gallery's claim has %s, and is not Helm's to change. Set matcher.volume.size to that, or first run: kubectl patch %s --patch %s" $live.spec.resources.requests.storage $claim $size) }}
{{- end }}
{{- end }}
{{- end }}
