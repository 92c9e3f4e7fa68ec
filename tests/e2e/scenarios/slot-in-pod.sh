# shellcheck shell=bash
# A CronJob's pod runs, and reads its slot through the downward API.

finished_job() { k get jobs -o json | jq -er 'first(.items[] | select(.status.succeeded == 1)).metadata.name'; }

install_kustomize default
await_ready

# shellcheck disable=SC2016 # the pod expands it
cronjob hello "@every 5s" 'echo "$SLOT"' "successfulJobsHistoryLimit: 100" | k apply -f - >/dev/null
await 120 "a Job to succeed" finished_job

job=$(finished_job)
slot=$(jq -nr "${job##*-} | todate")
prints "$slot" k logs "job/$job"
note "$job logged $slot"
