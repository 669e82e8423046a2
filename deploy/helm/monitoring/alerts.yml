# The thresholds are starting points, not measurements: set them from your own service levels.
groups:
  - name: passframe
    rules:
      - alert: PassframeDown
        expr: >-
          max by (namespace, job) (up{job=~"passframe-.+"}) == 0
          or absent(up{job="passframe-detector"})
          or absent(up{job="passframe-analyzer"})
          or absent(up{job="passframe-matcher"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.job }} answers. Read its log."

      - alert: PassframeNotServing
        expr: max by (namespace, job) (passframe_serving) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} runs but cannot work. Its log gives the reason under not_serving."

      - alert: PassframeFaults
        expr: >-
          sum by (namespace, job) (rate(passframe_requests_total{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|FAILED_PRECONDITION"}[5m]))
          / sum by (namespace, job) (rate(passframe_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} fails {{ $value | humanizePercentage }} of calls. See the errors by reason."

      - alert: PassframeOverloaded
        expr: >-
          sum by (namespace, job) (rate(passframe_errors_total{reason="OVERLOADED"}[5m]))
          / sum by (namespace, job) (rate(passframe_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} sheds {{ $value | humanizePercentage }} of calls. Add workers or replicas, to the detector first."

      - alert: PassframeSlow
        expr: >-
          histogram_quantile(0.95, sum by (namespace, job, method, le)
          (rate(passframe_request_seconds_bucket{method=~"Detect|Crop|Analyze|Enroll|Identify|Verify"}[5m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One {{ $labels.method }} call in twenty takes over 2.5 s. See the time by stage."

      # The second half catches the first death, which creates the series and so is no increase.
      - alert: PassframeWorkerDied
        expr: >-
          sum by (namespace, job) (
          increase(passframe_errors_total{reason="WORKER_DIED"}[15m]) > 0
          or passframe_errors_total{reason="WORKER_DIED"} unless passframe_errors_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "A call to {{ $labels.job }} met a dead worker. Check the memory limit."

      - alert: PassframeCallersRefused
        expr: sum by (namespace, job) (rate(passframe_requests_total{code=~"UNAUTHENTICATED|PERMISSION_DENIED"}[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} keeps refusing tokens. A client is misconfigured, or someone is guessing."

      # The gauge is NaN, which equals nothing, while the store cannot be read.
      - alert: PassframeGalleryUnreadable
        expr: count by (namespace) (passframe_gallery_people != passframe_gallery_people)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The matcher cannot read its gallery. Check the volume or Milvus.

      - alert: PassframeGalleryShrank
        expr: >-
          max by (namespace) (passframe_gallery_people)
          < 0.9 * (max by (namespace) (max_over_time(passframe_gallery_people[1h])) >= 100)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The gallery lost a tenth of its people within an hour, so searches may miss them. Check deletions and the volume.

      - alert: PassframeFailuresJumped
        expr: >-
          sum by (namespace) (rate(passframe_verdicts_total{verdict="fail"}[30m])) / sum by (namespace) (rate(passframe_verdicts_total[30m]))
          > 0.25 + sum by (namespace) (rate(passframe_verdicts_total{verdict="fail"}[1d] offset 1h)) / sum by (namespace) (rate(passframe_verdicts_total[1d] offset 1h))
          and sum by (namespace) (increase(passframe_verdicts_total[30m])) >= 50
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Far more photos fail than did over the last day. The failures by check will point to a lamp, a camera or a profile.
