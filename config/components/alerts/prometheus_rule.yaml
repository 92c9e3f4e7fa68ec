# The spec repeats config/chart/files/alerts.yaml, since neither kustomize nor
# Helm reads a file outside its own folder.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: cronwarden
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  groups:
    - name: cronwarden
      rules:
        - alert: CronwardenNoLeader
          # Also true when no replica can be scraped.
          expr: absent(leader_election_master_status{job="cronwarden-metrics"} == 1)
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: No replica reports holding the Lease.
            description: No Jobs start without a leader. Check the pods, their logs and the scrape.
        - alert: CronwardenWatchStale
          expr: cronwarden_stale_watches > 0
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: A replica cannot list or watch {{ $labels.resource }}.
            description: It misses their changes, and a leader that has not listed starts no Jobs. Its log gives the cause.
        - alert: CronwardenRunsMissed
          expr: sum by (reason) (increase(cronwarden_runs_missed_total[15m])) > 0
          labels:
            severity: warning
          annotations:
            summary: Scheduled runs were missed ({{ $labels.reason }}).
            description: The Events of each CronJob say which.
        - alert: CronwardenStartsLate
          expr: histogram_quantile(0.9, sum by (le) (rate(cronwarden_start_delay_seconds_bucket[15m]))) > 10
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over a tenth of Jobs start more than 10 s late.
            description: Check the API server's latency and the leader's CPU.
        - alert: CronwardenJobCreationFailing
          expr: sum(increase(cronwarden_job_create_failures_total[15m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Jobs keep failing to be created.
            description: The Events of each CronJob give the cause, such as a quota.
        - alert: CronwardenCertificateExpiring
          # A 90-day leaf renews with 30 days left.
          expr: min by (certificate) (cronwarden_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
          for: 15m
          labels:
            severity: critical
          annotations:
            summary: The webhook's {{ $labels.certificate }} certificate has under 14 days left.
            description: Renewal is overdue. Once it expires, no CronJob can be created or changed.
