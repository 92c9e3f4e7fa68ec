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
      # Only the leader exports a CronJob's gauges, so they move between pods, with a gap. These rules
      # drop the pod's labels, and go by the last samples while a CronJob has no series at all. No `for`
      # is shorter than that memory, so a gap cannot bring back an alert that has cleared.
      - alert: CronwardenCronJobDegraded
        # A reason is also remembered while another stands, or two that take turns would never last long enough.
        expr: |
          max by (namespace, cronjob, reason) (
            cronwarden_cronjob_degraded{reason!="Overdue"}
            or (
              last_over_time(cronwarden_cronjob_degraded{reason!="Overdue"}[2m])
              unless on (namespace, cronjob) (cronwarden_cronjob_suspended unless on (namespace, cronjob) cronwarden_cronjob_degraded)
            )
          )
          unless on (namespace, cronjob) last_over_time(cronwarden_cronjob_suspended[2m]) == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} is degraded ({{ $labels.reason }}).
          description: "For the cause: kubectl -n {{ $labels.namespace }} describe cwj {{ $labels.cronjob }}"
      - alert: CronwardenCronJobOverdue
        # It goes by Prometheus's clock, so it fires even if the controller can write no status.
        expr: |
          time() - max by (namespace, cronjob) (
            cronwarden_cronjob_success_due_timestamp_seconds
            or (
              last_over_time(cronwarden_cronjob_success_due_timestamp_seconds[2m])
              unless on (namespace, cronjob) cronwarden_cronjob_suspended
            )
          ) > 0
          unless on (namespace, cronjob) last_over_time(cronwarden_cronjob_suspended[2m]) == 1
        for: 2m
        labels:
          severity: critical
          reason: Overdue
        annotations:
          summary: CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has not succeeded in time (Overdue).
          description: "For the cause: kubectl -n {{ $labels.namespace }} describe cwj {{ $labels.cronjob }}"
      - alert: CronwardenRunsMissed
        # The time comes from the status, so it does not matter which replica saw the miss.
        expr: |
          time() - max by (namespace, cronjob) (last_over_time(cronwarden_cronjob_last_missed_timestamp_seconds[2m])) < 15 * 60
          unless on (namespace, cronjob) last_over_time(cronwarden_cronjob_suspended[2m]) == 1
        labels:
          severity: warning
          reason: Missed
        annotations:
          summary: CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} missed a scheduled run.
          description: "For the cause: kubectl -n {{ $labels.namespace }} describe cwj {{ $labels.cronjob }}"
      - alert: CronwardenRunsMissed
        # The same for the whole fleet, under --cronjob-metrics=false. A new replica may count misses
        # before its first scrape, and `increase` does not see those.
        expr: |
          sum by (reason) (
            increase(cronwarden_runs_missed_total{reason!="held"}[15m]) > 0
            or (
              cronwarden_runs_missed_total{reason!="held"} > 0
              unless cronwarden_runs_missed_total offset 15m
              unless on (job, instance) time() - process_start_time_seconds > 15 * 60
            )
          )
          unless on () count(last_over_time(cronwarden_cronjob_suspended[20m]))
        labels:
          severity: warning
        annotations:
          summary: Scheduled runs were missed ({{ $labels.reason }}).
          description: The Events of each CronJob say which.
      - alert: CronwardenStartsLate
        # Held starts are not in the histogram. The window is shorter than `for`, so one late batch is quiet.
        expr: histogram_quantile(0.9, sum by (le) (rate(cronwarden_start_delay_seconds_bucket[10m]))) > 10
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Over a tenth of Jobs start more than 10 s late.
          description: Check the API server's latency and the leader's CPU.
      - alert: CronwardenJobCreationFailing
        # The window is much shorter than `for`, so failures that have stopped cannot fire it.
        expr: sum(increase(cronwarden_job_create_failures_total[3m])) > 0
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
