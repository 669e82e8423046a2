{{- with .Values }}
{{- if not (or .auth.tokensSecret .auth.mutualTls .auth.mesh) }}
{{- fail "Choose how callers authenticate: set auth.tokensSecret, auth.mutualTls or auth.mesh." }}
{{- end }}
{{- if not .image.prefix }}
{{- fail "Set image.prefix to where you pushed the images, such as registry.example/passframe." }}
{{- end }}
{{- if and .auth.mutualTls (not .tls.secret) }}
{{- fail "auth.mutualTls needs certificates: set tls.secret." }}
{{- end }}
{{- if and .istio.enabled .tls.secret }}
{{- fail "Istio cannot balance or retry calls that are already encrypted: unset tls.secret." }}
{{- end }}
{{- if and .matcher.milvus.tls.mutual (not .matcher.milvus.tls.secret) }}
{{- fail "matcher.milvus.tls.mutual needs certificates: set matcher.milvus.tls.secret." }}
{{- end }}
{{- if and .mosip.enabled (not (and .mosip.broker .mosip.origins .mosip.secret)) }}
{{- fail "The MOSIP adapter needs mosip.broker, mosip.origins and mosip.secret." }}
{{- end }}
{{- if and .mosip.enabled .networkPolicy.enabled (not .mosip.egress) }}
{{- fail "The network policy would cut the adapter off from MOSIP: set mosip.egress." }}
{{- end }}
{{- if .matcher.autoscaling }}
{{- fail "The matcher is not autoscaled: set matcher.replicas." }}
{{- end }}
{{- if and (gt (int .matcher.replicas) 1) (not .matcher.milvus.secret) }}
{{- fail "Each matcher would keep a gallery of its own: set matcher.milvus.secret, or keep one replica." }}
{{- end }}
{{- if and .matcher.milvus.secret .networkPolicy.enabled (not .matcher.milvus.egress) }}
{{- fail "The network policy would cut the matcher off from Milvus: set matcher.milvus.egress." }}
{{- end }}
{{- end }}
