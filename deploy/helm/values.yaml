image:
  # Images are PREFIX-detector, PREFIX-analyzer, PREFIX-matcher, PREFIX-web and PREFIX-mosip, built from docker/.
  # It has no default, since a bare name would be pulled from a stranger's account.
  prefix: ""
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # such as [{name: registry}]

# Choose at least one, or the chart will not render.
auth:
  # A Secret whose key "tokens" holds one `TOKEN ROLE[,ROLE...] [name=NAME]` a line.
  tokensSecret: ""
  # Callers need a certificate signed by ca.crt of tls.secret.
  mutualTls: false
  # A service mesh authenticates callers. For Istio, see istio.enabled.
  mesh: false

tls:
  # A Secret with tls.crt, tls.key and ca.crt, as cert-manager writes. The certificate must name
  # *.NAMESPACE.svc, and with auth.mutualTls be valid for clients too.
  secret: ""

# Seconds that a stopping pod goes on serving while balancers drop it, and then gives to unfinished calls.
drainDelay: 5
grace: 20
logLevel: info

# Your office's own profiles, as NAME: TOML text. For example, --set-file profiles.ours=ours.toml.
profiles: {}

# The keys of `detector` hold for every service.
detector:
  replicas: 2 # when autoscaling is off
  autoscaling: { enabled: true, minReplicas: 2, maxReplicas: 10, cpuPercent: 70 }
  # Processes that work on photos; each can use a core and 1 GB. Raise the resources with it.
  workers: 2
  resources:
    requests: { cpu: 2, memory: 768Mi }
    limits: { memory: 4Gi }
  # Who may connect, besides passframe's own pods: NetworkPolicy peers.
  allowFrom:
    - podSelector: { matchLabels: { passframe-client: "true" } }
  # Who may call under Istio, besides passframe's own pods, such as cluster.local/ns/portal/sa/portal.
  principals: []
  env: {} # further PASSFRAME_* settings
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

analyzer:
  replicas: 2
  autoscaling: { enabled: true, minReplicas: 2, maxReplicas: 10, cpuPercent: 70 }
  workers: 2
  resources:
    requests: { cpu: 2, memory: 512Mi }
    limits: { memory: 3Gi }
  allowFrom:
    - podSelector: { matchLabels: { passframe-client: "true" } }
  principals: []
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

matcher:
  replicas: 1 # more needs Milvus
  # The gallery's volume, about 16 kB a photo. It holds faces: choose a class that encrypts.
  # An upgrade can raise the size, if the class allows expansion.
  volume: { size: 20Gi, storageClass: "" }
  milvus:
    # A Secret whose key "uri" names a Milvus gallery, with the key "token" if that needs one. It replaces the volume.
    secret: ""
    # For a Milvus with a private CA: a Secret with ca.crt, and for `mutual` also tls.crt and tls.key.
    tls: { secret: "", mutual: false }
    # NetworkPolicy egress rules that reach it.
    egress: []
  workers: 2
  resources:
    requests: { cpu: 2, memory: 2Gi }
    limits: { memory: 4Gi }
  allowFrom:
    - podSelector: { matchLabels: { passframe-client: "true" } }
  principals: []
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

web:
  enabled: true
  # The names by which browsers reach the page through your ingress.
  hosts: []
  replicas: 2
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70 }
  workers: 1
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 3Gi }
  allowFrom: [] # add your ingress controller
  principals: []
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

# A face ABIS on MOSIP's queues.
mosip:
  enabled: false
  broker: "" # such as stomp://activemq.activemq:61613
  origins: [] # of the data share, such as [http://datashare.datashare]
  authUrl: "" # ends in /v1/authmanager/authenticate/clientidsecretkey
  # A Secret whose keys become variables: PASSFRAME_MOSIP_CLIENT_ID, PASSFRAME_MOSIP_SECRET_KEY,
  # PASSFRAME_MOSIP_BROKER_USER, PASSFRAME_MOSIP_BROKER_PASSWORD and, with auth.tokensSecret, PASSFRAME_TOKEN.
  secret: ""
  # A Secret with the partner's private key as partner.key. It is mounted at /etc/passframe/mosip.
  filesSecret: ""
  # NetworkPolicy egress rules that reach the broker, the data share and the authentication service.
  egress: []
  replicas: 1 # a second one only stands by, since the queue's order matters
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 2Gi }
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

networkPolicy:
  enabled: true
  # Who may read /metrics, which needs no token.
  metricsFrom:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  # Further egress rules for every pod, such as to another mesh's control plane.
  egress: []

monitoring:
  # A ServiceMonitor and a PrometheusRule, for the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  labels: {} # that your Prometheus selects them by

istio:
  # Sidecars, strict mutual TLS, authorisation by `principals`, balancing and retries.
  enabled: false
  namespace: istio-system
  trustDomain: cluster.local
