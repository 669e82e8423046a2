# For `promtool test rules`. Each series is healthy, or just under its threshold, before it goes wrong.
rule_files: [../../deploy/helm/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: down only when no replica is left, or none is known
    interval: 1m
    input_series:
      - { series: 'up{job="passframe-detector",instance="a"}', values: 0x30 }
      - { series: 'up{job="passframe-detector",instance="b"}', values: 1x10 0x19 }
      - { series: 'up{job="passframe-analyzer"}', values: 1x30 }
      - { series: 'up{job="passframe-matcher"}', values: 1x20 stale }
    alert_rule_test:
      - { alertname: PassframeDown, eval_time: 10m }
      - alertname: PassframeDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: critical, job: passframe-detector }
            exp_annotations: { summary: No replica of passframe-detector answers. Read its log. }
          - exp_labels: { severity: critical, job: passframe-matcher }
            exp_annotations: { summary: No replica of passframe-matcher answers. Read its log. }

  - name: not serving only when no replica is
    interval: 1m
    input_series:
      - { series: 'passframe_serving{job="a",instance="a"}', values: 0x40 }
      - { series: 'passframe_serving{job="a",instance="b"}', values: 1x20 0x19 }
    alert_rule_test:
      - { alertname: PassframeNotServing, eval_time: 20m }
      - alertname: PassframeNotServing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical, job: a }
            exp_annotations: { summary: a runs but cannot work. Its log gives the reason under not_serving. }

  - name: faults count, and callers' bad photos do not
    interval: 1m
    input_series:
      - { series: 'passframe_requests_total{job="a",code="OK"}', values: 0+50x40 }
      - { series: 'passframe_requests_total{job="a",code="INVALID_ARGUMENT"}', values: 0+40x40 }
      - { series: 'passframe_requests_total{job="a",code="INTERNAL"}', values: 0x20 10+10x19 }
    alert_rule_test:
      - { alertname: PassframeFaults, eval_time: 20m }
      - alertname: PassframeFaults
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical, job: a }
            exp_annotations: { summary: a fails 10% of calls. See the errors by reason. }

  - name: shedding
    interval: 1m
    input_series:
      - { series: 'passframe_requests_total{job="a"}', values: 0+100x40 }
      - { series: 'passframe_errors_total{job="a",reason="OVERLOADED"}', values: 0+4x20 100+20x19 }
    alert_rule_test:
      - { alertname: PassframeOverloaded, eval_time: 20m }
      - alertname: PassframeOverloaded
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, job: a }
            exp_annotations: { summary: "a sheds 20% of calls. Add workers or replicas, to the detector first." }

  - name: slow calls count, and long bulk streams do not
    interval: 1m
    input_series:
      - { series: 'passframe_request_seconds_bucket{job="a",method="Analyze",le="2.5"}', values: 0+96x20 2000+80x19 }
      - { series: 'passframe_request_seconds_bucket{job="a",method="Analyze",le="5.0"}', values: 0+100x40 }
      - { series: 'passframe_request_seconds_bucket{job="a",method="Analyze",le="+Inf"}', values: 0+100x40 }
      - { series: 'passframe_request_seconds_bucket{job="a",method="BulkEnroll",le="30.0"}', values: 0x40 }
      - { series: 'passframe_request_seconds_bucket{job="a",method="BulkEnroll",le="+Inf"}', values: 0+1x40 }
    alert_rule_test:
      - { alertname: PassframeSlow, eval_time: 20m }
      - alertname: PassframeSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, job: a, method: Analyze }
            exp_annotations: { summary: One Analyze call in twenty takes over 2.5 s. See the time by stage. }

  - name: the first death of a worker, and a later one
    interval: 1m
    input_series:
      - { series: 'passframe_errors_total{job="a",reason="WORKER_DIED"}', values: _x10 1x30 2x10 }
    alert_rule_test:
      - alertname: PassframeWorkerDied
        eval_time: 12m
        exp_alerts: &died
          - exp_labels: { severity: warning, job: a }
            exp_annotations: { summary: A call to a met a dead worker. Check the memory limit. }
      - { alertname: PassframeWorkerDied, eval_time: 35m }
      - { alertname: PassframeWorkerDied, eval_time: 45m, exp_alerts: *died }

  - name: refused tokens
    interval: 1m
    input_series:
      - { series: 'passframe_requests_total{job="a",code="UNAUTHENTICATED"}', values: 0+5x20 160+60x19 }
    alert_rule_test:
      - { alertname: PassframeCallersRefused, eval_time: 20m }
      - alertname: PassframeCallersRefused
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, job: a }
            exp_annotations: { summary: "a keeps refusing tokens. A client is misconfigured, or someone is guessing." }

  - name: a store that cannot be read has not shrunk
    interval: 1m
    input_series:
      - { series: passframe_gallery_people, values: 1000x10 NaN NaN NaN NaN NaN }
    alert_rule_test:
      - { alertname: PassframeGalleryUnreadable, eval_time: 10m }
      - { alertname: PassframeGalleryShrank, eval_time: 15m }
      - alertname: PassframeGalleryUnreadable
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: The matcher cannot read its gallery. Check the volume or Milvus. }

  - name: a few deletions, then a new pod on an empty volume
    interval: 1m
    input_series:
      - { series: 'passframe_gallery_people{instance="old"}', values: 1000-5x10 stale }
      - { series: 'passframe_gallery_people{instance="new"}', values: _x12 0x10 }
    alert_rule_test:
      - { alertname: PassframeGalleryShrank, eval_time: 10m }
      - alertname: PassframeGalleryShrank
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The gallery lost a tenth of its people within an hour, so searches may miss them. Check deletions and the volume.

  - name: failures rise from a steady 40% to 90%
    interval: 1m
    input_series:
      - { series: 'passframe_verdicts_total{verdict="fail"}', values: 0+4x180 729+9x59 }
      - { series: 'passframe_verdicts_total{verdict="pass"}', values: 0+6x180 1081+1x59 }
    alert_rule_test:
      - { alertname: PassframeFailuresJumped, eval_time: 180m }
      - alertname: PassframeFailuresJumped
        eval_time: 220m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Far more photos fail than did over the last day. The failures by check will point to a lamp, a camera or a profile.
