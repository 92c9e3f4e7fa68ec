# promtool test rules config/components/alerts/rules_test.yaml
rule_files:
  - ../../chart/files/alerts.yaml
evaluation_interval: 1m
tests:
  - name: a handover is quiet, and a lasting vacancy is not
    interval: 1m
    input_series:
      - series: leader_election_master_status{job="cronwarden-metrics", pod="a"}
        values: 1 1 0x20
      - series: leader_election_master_status{job="cronwarden-metrics", pod="b"}
        values: 0 0 0 1 1 1 0x16
      - series: leader_election_master_status{job="another-operator"}
        values: 1x22
    alert_rule_test:
      - {alertname: CronwardenNoLeader, eval_time: 2m}
      - {alertname: CronwardenNoLeader, eval_time: 5m}
      - alertname: CronwardenNoLeader
        eval_time: 10m
        exp_alerts: &no-leader
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica reports holding the Lease.
              description: No Jobs start without a leader. Check the pods, their logs and the scrape.

  - name: no metrics at all counts as no leader
    interval: 1m
    alert_rule_test:
      - {alertname: CronwardenNoLeader, eval_time: 5m, exp_alerts: *no-leader}

  - name: a short list on each of two leaders is quiet, and one that does not end is not
    interval: 1m
    input_series:
      - series: cronwarden_stale_watches{resource="jobs", pod="a"}
        values: 1 1 0x20
      - series: cronwarden_stale_watches{resource="jobs", pod="b"}
        values: 0 0 1 1 0 0 1x5 0x10
    alert_rule_test:
      - {alertname: CronwardenWatchStale, eval_time: 3m}
      - {alertname: CronwardenWatchStale, eval_time: 8m}
      - alertname: CronwardenWatchStale
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, resource: jobs, pod: b}
            exp_annotations:
              summary: A replica cannot list or watch jobs.
              description: It misses their changes, and a leader that has not listed starts no Jobs. Its log gives the cause.
      - {alertname: CronwardenWatchStale, eval_time: 13m}

  - name: a degraded CronJob fires through a change of leader, and clears at once
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="a"}
        values: 0x5 stale
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="JobStuck", pod="a"}
        values: _ 1x4 stale
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="b"}
        values: _x7 0x10
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="JobStuck", pod="b"}
        values: _x7 1 1 1 stale
    alert_rule_test:
      - {alertname: CronwardenCronJobDegraded, eval_time: 2m}
      - alertname: CronwardenCronJobDegraded
        eval_time: 3m
        exp_alerts: &stuck
          - exp_labels: {severity: warning, namespace: shop, cronjob: a, reason: JobStuck}
            exp_annotations:
              summary: CronJob shop/a is degraded (JobStuck).
              description: "For the cause: kubectl -n shop describe cwj a"
      - {alertname: CronwardenCronJobDegraded, eval_time: 6m, exp_alerts: *stuck}
      - {alertname: CronwardenCronJobDegraded, eval_time: 7m, exp_alerts: *stuck}
      - {alertname: CronwardenCronJobDegraded, eval_time: 9m, exp_alerts: *stuck}
      - {alertname: CronwardenCronJobDegraded, eval_time: 10m}

  - name: two reasons that take turns still fire
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="a"}
        values: 0x6
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="JobStuck", pod="a"}
        values: 1 stale 1 stale 1 stale
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="JobFailed", pod="a"}
        values: _ 1 stale 1 stale
    alert_rule_test:
      - {alertname: CronwardenCronJobDegraded, eval_time: 2m, exp_alerts: *stuck}
      - {alertname: CronwardenCronJobDegraded, eval_time: 5m}

  - name: a gap does not bring back an alert that has cleared
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="a"}
        values: 0x6 stale
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="JobStuck", pod="a"}
        values: 1x5 stale
    alert_rule_test:
      - {alertname: CronwardenCronJobDegraded, eval_time: 5m, exp_alerts: *stuck}
      - {alertname: CronwardenCronJobDegraded, eval_time: 6m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 7m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 8m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 9m}

  - name: a brief fault, and a suspended CronJob, page no one
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="brief", pod="a"}
        values: 0x10
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="brief", reason="FailedCreate", pod="a"}
        values: _ 1 1 stale
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="off", pod="a"}
        values: 1x5 stale
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="off", reason="JobStuck", pod="a"}
        values: 1x5 stale
      - series: cronwarden_cronjob_success_due_timestamp_seconds{namespace="shop", cronjob="off", pod="a"}
        values: 0x5 stale
      - series: cronwarden_cronjob_last_missed_timestamp_seconds{namespace="shop", cronjob="off", pod="a"}
        values: 0x5 stale
    alert_rule_test:
      - {alertname: CronwardenCronJobDegraded, eval_time: 3m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 4m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 6m}
      - {alertname: CronwardenCronJobOverdue, eval_time: 5m}
      - {alertname: CronwardenCronJobOverdue, eval_time: 6m}
      - {alertname: CronwardenRunsMissed, eval_time: 5m}
      - {alertname: CronwardenRunsMissed, eval_time: 6m}

  - name: the due time alone fires, through a change of leader, until a success moves it
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="a"}
        values: 0x9 stale
      - series: cronwarden_cronjob_success_due_timestamp_seconds{namespace="shop", cronjob="a", pod="a"}
        values: 270x9 stale
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="b"}
        values: _x11 0x10
      - series: cronwarden_cronjob_success_due_timestamp_seconds{namespace="shop", cronjob="a", pod="b"}
        values: _x11 270 270 9000x5
      - series: cronwarden_cronjob_degraded{namespace="shop", cronjob="a", reason="Overdue", pod="b"}
        values: _x11 1x4
    alert_rule_test:
      - {alertname: CronwardenCronJobOverdue, eval_time: 6m}
      - alertname: CronwardenCronJobOverdue
        eval_time: 7m
        exp_alerts: &overdue
          - exp_labels: {severity: critical, namespace: shop, cronjob: a, reason: Overdue}
            exp_annotations:
              summary: CronJob shop/a has not succeeded in time (Overdue).
              description: "For the cause: kubectl -n shop describe cwj a"
      - {alertname: CronwardenCronJobOverdue, eval_time: 10m, exp_alerts: *overdue}
      - {alertname: CronwardenCronJobOverdue, eval_time: 12m, exp_alerts: *overdue}
      - {alertname: CronwardenCronJobOverdue, eval_time: 13m}
      - {alertname: CronwardenCronJobDegraded, eval_time: 14m}

  - name: a new leader misses slots before its first scrape
    interval: 1m
    input_series:
      - series: cronwarden_cronjob_suspended{namespace="shop", cronjob="a", pod="b"}
        values: _x5 0x30
      - series: cronwarden_cronjob_last_missed_timestamp_seconds{namespace="shop", cronjob="a", pod="b"}
        values: _x5 280x30
      - series: cronwarden_runs_missed_total{reason="superseded", instance="b"}
        values: _x5 3x30
    alert_rule_test:
      - alertname: CronwardenRunsMissed
        eval_time: 5m
        exp_alerts: &missed
          - exp_labels: {severity: warning, namespace: shop, cronjob: a, reason: Missed}
            exp_annotations:
              summary: CronJob shop/a missed a scheduled run.
              description: "For the cause: kubectl -n shop describe cwj a"
      - {alertname: CronwardenRunsMissed, eval_time: 19m, exp_alerts: *missed}
      - {alertname: CronwardenRunsMissed, eval_time: 20m}

  - name: the same without the gauges, where an old replica that is newly scraped is quiet
    interval: 1m
    input_series:
      - series: cronwarden_runs_missed_total{reason="superseded", instance="b"}
        values: _x5 3x30
      - series: cronwarden_runs_missed_total{reason="deadline", instance="old"}
        values: _x5 7x30
      - series: process_start_time_seconds{instance="old"}
        values: _x5 -9000x30
    alert_rule_test:
      - alertname: CronwardenRunsMissed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, reason: superseded}
            exp_annotations:
              summary: Scheduled runs were missed (superseded).
              description: The Events of each CronJob say which.
      - {alertname: CronwardenRunsMissed, eval_time: 21m}

  - name: creation fails for 90 s, and one batch starts late
    interval: 1m
    input_series:
      - series: cronwarden_job_create_failures_total
        values: 0 6 8 9x30
      - series: cronwarden_start_delay_seconds_bucket{le="10"}
        values: 0x30
      - series: cronwarden_start_delay_seconds_bucket{le="60"}
        values: 0 5 9x30
      - series: cronwarden_start_delay_seconds_bucket{le="+Inf"}
        values: 0 5 9x30
    alert_rule_test:
      - {alertname: CronwardenJobCreationFailing, eval_time: 16m}
      - {alertname: CronwardenJobCreationFailing, eval_time: 17m}
      - {alertname: CronwardenStartsLate, eval_time: 16m}
      - {alertname: CronwardenStartsLate, eval_time: 17m}

  - name: without the gauges, one missed run fires, then clears
    interval: 1m
    input_series:
      - series: cronwarden_runs_missed_total{reason="deadline"}
        values: 0x9 1x30
    alert_rule_test:
      - {alertname: CronwardenRunsMissed, eval_time: 9m}
      - alertname: CronwardenRunsMissed
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, reason: deadline}
            exp_annotations:
              summary: Scheduled runs were missed (deadline).
              description: The Events of each CronJob say which.
      - {alertname: CronwardenRunsMissed, eval_time: 30m}

  - name: starts are prompt for half an hour, then late
    interval: 1m
    input_series:
      - series: cronwarden_start_delay_seconds_bucket{le="10"}
        values: 0+10x30 300x30
      - series: cronwarden_start_delay_seconds_bucket{le="60"}
        values: 0+10x60
      - series: cronwarden_start_delay_seconds_bucket{le="+Inf"}
        values: 0+10x60
    alert_rule_test:
      - {alertname: CronwardenStartsLate, eval_time: 30m}
      - alertname: CronwardenStartsLate
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over a tenth of Jobs start more than 10 s late.
              description: Check the API server's latency and the leader's CPU.

  - name: one failed create is quiet, and repeated ones are not
    interval: 1m
    input_series:
      - series: cronwarden_job_create_failures_total
        values: 0 0 1x28 2+1x30
    alert_rule_test:
      - {alertname: CronwardenJobCreationFailing, eval_time: 16m}
      - {alertname: CronwardenJobCreationFailing, eval_time: 17m}
      - alertname: CronwardenJobCreationFailing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Jobs keep failing to be created.
              description: The Events of each CronJob give the cause, such as a quota.

  - name: one replica with a stale leaf fires, and an unset expiry does not
    interval: 1m
    input_series:
      - series: cronwarden_certificate_expiry_timestamp_seconds{certificate="leaf", pod="a"}
        values: 7776000x20
      - series: cronwarden_certificate_expiry_timestamp_seconds{certificate="leaf", pod="b"}
        values: 86400x20
      - series: cronwarden_certificate_expiry_timestamp_seconds{certificate="ca", pod="a"}
        values: 0x20
    alert_rule_test:
      - alertname: CronwardenCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, certificate: leaf}
            exp_annotations:
              summary: The webhook's leaf certificate has under 14 days left.
              description: Renewal is overdue. Once it expires, no CronJob can be created or changed.
