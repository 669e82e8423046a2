{{/* One service's pod template. It takes (list $ SERVICE). */}}
{{- define "passframe.pod" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $values := $service.values }}
{{- $milvusTls := dig "milvus" "tls" "secret" "" $values }}
{{- $tokens := ternary $.Values.auth.tokensSecret "" (hasKey $service "port") }}
{{- $mosipFiles := dig "filesSecret" "" $values -}}
metadata:
  labels:
    {{- toYaml $service.labels | nindent 4 }}
    {{- if $.Values.istio.enabled }}
    sidecar.istio.io/inject: "true"
    {{- end }}
  {{- $annotations := deepCopy ($values.podAnnotations | default dict) }}
  {{- if $service.hasProfiles }}
  {{- /* Profiles are read at start, so a change must replace the pods. */}}
  {{- $_ := set $annotations "checksum/profiles" (toJson $.Values.profiles | sha256sum) }}
  {{- end }}
  {{- if $.Values.istio.enabled }}
  {{- /* The sidecar must outlast the drain: by default it stops after 5 seconds. */}}
  {{- $proxy := dict "holdApplicationUntilProxyStarts" true "terminationDrainDuration" (printf "%ds" (add $.Values.drainDelay $.Values.grace)) }}
  {{- $own := get $annotations "proxy.istio.io/config" | fromYaml }}
  {{- if $own.Error }}{{ fail "The annotation proxy.istio.io/config is not a YAML mapping." }}{{ end }}
  {{- $_ := set $annotations "proxy.istio.io/config" (mergeOverwrite $proxy $own | toJson) }}
  {{- end }}
  annotations: {{- toYaml $annotations | nindent 4 }}
spec:
  serviceAccountName: {{ $service.name }}
  automountServiceAccountToken: false
  # Kubernetes would set PASSFRAME_* variables of its own, one for each Service.
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ add $.Values.drainDelay $.Values.grace 5 }}
  imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- toYaml $service.labels | nindent 10 }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: {{ $service.component }}
      image: {{ printf "%s-%s:%v" $.Values.image.prefix $service.component ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $.Values.image.pullPolicy }}
      args: [serve, {{ $service.component }}]
      env: {{- include "passframe.env" . | trim | nindent 8 }}
      {{- if eq $service.component "mosip" }}
      envFrom: [{ secretRef: { name: {{ quote $values.secret }} } }]
      {{- end }}
      ports:
        {{- with $service.port }}
        - { name: {{ if $service.metricsPort }}grpc{{ else }}http{{ end }}, containerPort: {{ . }} }
        {{- end }}
        {{- with $service.metricsPort }}
        - { name: metrics, containerPort: {{ . }} }
        {{- end }}
      {{- $ready := include "passframe.probe" (list $ false $service) | trim }}
      {{- $alive := include "passframe.probe" (list $ true $service) | trim }}
      # Ten minutes, for a large gallery to load.
      startupProbe: { {{ $alive }}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300 }
      readinessProbe: { {{ $ready }}, periodSeconds: 5, timeoutSeconds: 3, failureThreshold: 3 }
      livenessProbe: { {{ $alive }}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
      resources: {{- toYaml $values.resources | nindent 8 }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
        {{- if $service.hasVolume }}
        - { name: gallery, mountPath: /data }
        {{- end }}
        {{- if $mosipFiles }}
        - { name: mosip, mountPath: /etc/passframe/mosip, readOnly: true }
        {{- end }}
        {{- if $tokens }}
        - { name: tokens, mountPath: /etc/passframe/tokens, readOnly: true }
        {{- end }}
        {{- if $.Values.tls.secret }}
        - { name: tls, mountPath: /etc/passframe/tls, readOnly: true }
        {{- end }}
        {{- if $service.hasProfiles }}
        - { name: profiles, mountPath: /etc/passframe/profiles, readOnly: true }
        {{- end }}
        {{- if $milvusTls }}
        - { name: milvus-tls, mountPath: /etc/passframe/milvus-tls, readOnly: true }
        {{- end }}
  volumes:
    {{- if $service.hasProfiles }}
    - { name: profiles, configMap: { name: {{ include "passframe.prefix" $ }}-profiles } }
    {{- end }}
    - { name: tmp, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
    {{- range $volume, $secret := dict "tokens" $tokens "mosip" $mosipFiles "tls" $.Values.tls.secret "milvus-tls" $milvusTls }}
    {{- if $secret }}
    - { name: {{ $volume }}, secret: { secretName: {{ quote $secret }}, defaultMode: 0440 } }
    {{- end }}
    {{- end }}
{{- end }}

{{/*
It takes (list $ ALIVE SERVICE). A pod whose gallery fails is alive but not ready: a restart would not help.
Kubelet's gRPC probe holds no certificate, so under TLS the metrics port answers for the service.
*/}}
{{- define "passframe.probe" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $alive := index . 1 }}
{{- if and $service.metricsPort (or $.Values.tls.secret (not $service.port)) }}
httpGet: { path: {{ ternary "/live" "/health" $alive }}, port: metrics }
{{- else if $service.metricsPort }}
grpc: { port: {{ $service.port }}{{ if $alive }}, service: liveness{{ end }} }
{{- else if $.Values.auth.mutualTls }}
tcpSocket: { port: http }
{{- else }}
httpGet: { path: /health, port: http, scheme: {{ if $.Values.tls.secret }}HTTPS{{ else }}HTTP{{ end }} }
{{- end }}
{{- end }}

{{- define "passframe.env" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $env := dict
  "PASSFRAME_WORKERS" ($service.values.workers | default 1)
  "PASSFRAME_DRAIN_DELAY" $.Values.drainDelay
  "PASSFRAME_GRACE" $.Values.grace
  "PASSFRAME_LOG_LEVEL" $.Values.logLevel }}
{{- /* A headless name lets gRPC spread calls over the replicas. In a mesh, the sidecar does that. */}}
{{- $suffix := ternary "" "-headless" (or $.Values.auth.mesh $.Values.istio.enabled) }}
{{- $services := include "passframe.services" $ | fromYaml }}
{{- range $service.calls }}
{{- $called := index $services . }}
{{- $_ := set $env (printf "PASSFRAME_%s" (upper .)) (printf "%s%s.%s.svc:%v" $called.name $suffix $.Release.Namespace $called.port) }}
{{- end }}
{{- if and $.Values.auth.tokensSecret $service.port }}
{{- $_ := set $env "PASSFRAME_TOKENS_FILE" "/etc/passframe/tokens/tokens" }}
{{- end }}
{{- if $.Values.tls.secret }}
{{- $_ := set $env "PASSFRAME_TLS_CERT" "/etc/passframe/tls/tls.crt" }}
{{- $_ := set $env "PASSFRAME_TLS_KEY" "/etc/passframe/tls/tls.key" }}
{{- $_ := set $env "PASSFRAME_TLS_CA" "/etc/passframe/tls/ca.crt" }}
{{- end }}
{{- if $.Values.auth.mutualTls }}
{{- $_ := set $env "PASSFRAME_TLS_CLIENT_CA" "/etc/passframe/tls/ca.crt" }}
{{- end }}
{{- if $.Values.auth.mesh }}
{{- $_ := set $env "PASSFRAME_MESH_AUTH" "true" }}
{{- end }}
{{- if $service.hasProfiles }}
{{- $_ := set $env "PASSFRAME_PROFILES" "/etc/passframe/profiles" }}
{{- end }}
{{- if dig "milvus" "tls" "secret" "" $service.values }}
{{- $_ := set $env "PASSFRAME_MILVUS_CA" "/etc/passframe/milvus-tls/ca.crt" }}
{{- if $service.values.milvus.tls.mutual }}
{{- $_ := set $env "PASSFRAME_MILVUS_CERT" "/etc/passframe/milvus-tls/tls.crt" }}
{{- $_ := set $env "PASSFRAME_MILVUS_KEY" "/etc/passframe/milvus-tls/tls.key" }}
{{- end }}
{{- end }}
{{- if eq $service.component "mosip" }}
{{- with $service.values }}
{{- $_ := set $env "PASSFRAME_MOSIP_BROKER" .broker }}
{{- $_ := set $env "PASSFRAME_MOSIP_ORIGINS" (join "," .origins) }}
{{- $_ := set $env "PASSFRAME_MOSIP_AUTH_URL" .authUrl }}
{{- if .filesSecret }}{{ $_ := set $env "PASSFRAME_MOSIP_KEY" "/etc/passframe/mosip/partner.key" }}{{ end }}
{{- end }}
{{- end }}
{{- if eq $service.component "web" }}
{{- $own := list $service.name (printf "%s.%s.svc" $service.name $.Release.Namespace) }}
{{- $_ := set $env "PASSFRAME_ALLOWED_HOSTS" (concat $service.values.hosts $own | join ",") }}
{{- end }}
{{- range $name, $value := mergeOverwrite $env $service.values.env }}
- { name: {{ $name }}, value: {{ quote $value }} }
{{- end }}
{{- if and (eq $service.component "matcher") (not $service.hasVolume) }}
- name: PASSFRAME_GALLERY
  valueFrom: { secretKeyRef: { name: {{ quote $service.values.milvus.secret }}, key: uri } }
- name: PASSFRAME_MILVUS_TOKEN
  valueFrom: { secretKeyRef: { name: {{ quote $service.values.milvus.secret }}, key: token, optional: true } }
{{- end }}
{{- end }}
