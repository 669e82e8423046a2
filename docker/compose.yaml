# Everything on one machine, published on loopback only:
#   docker/make-secrets && docker compose -f docker/compose.yaml up --build
name: passframe

x-confined: &confined
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: { driver: local } # rotates

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

x-environment: &environment
  PASSFRAME_TOKENS_FILE: /run/secrets/tokens
  PASSFRAME_PROFILES: /etc/passframe/profiles
  PASSFRAME_WORKERS: ${PASSFRAME_WORKERS:-2}

x-service: &service
  <<: *confined
  secrets: [tokens]
  volumes: [&profiles "./profiles:/etc/passframe/profiles:ro"]
  stop_grace_period: 30s # calls in progress get 20

x-calls-detector: &calls-detector
  <<: *service
  environment:
    <<: *environment
    PASSFRAME_DETECTOR: detector:50051
  depends_on:
    detector: { condition: service_healthy }

services:
  detector:
    <<: *service
    image: passframe-detector:0.2.0
    build: { <<: *build, target: detector }
    environment: *environment
    ports: ["127.0.0.1:50051:50051"]

  analyzer:
    <<: *calls-detector
    image: passframe-analyzer:0.2.0
    build: { <<: *build, target: analyzer }
    ports: ["127.0.0.1:50052:50052"]

  matcher:
    <<: *calls-detector
    image: passframe-matcher:0.2.0
    build: { <<: *build, target: matcher }
    volumes: [*profiles, "gallery:/data"]
    ports: ["127.0.0.1:50053:50053"]

  web:
    <<: *calls-detector
    image: passframe-web:0.2.0
    build: { <<: *build, target: web }
    environment:
      <<: *environment
      PASSFRAME_DETECTOR: detector:50051
      PASSFRAME_ANALYZER: analyzer:50052
      PASSFRAME_MATCHER: matcher:50053
    ports: ["127.0.0.1:8080:8080"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/helm/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/passframe.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    secrets: [grafana-password]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/passframe.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/passframe.yml:ro
      - ../deploy/helm/monitoring/dashboard.json:/etc/grafana/dashboards/passframe.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

secrets:
  tokens: { file: secrets/tokens }
  grafana-password: { file: secrets/grafana-password }

volumes:
  gallery:
  prometheus:
  grafana:
