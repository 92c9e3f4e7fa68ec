# shellcheck shell=bash
# Deleting a CronJob removes its Jobs and their pods.

two_pods_run() { (($(k get pods --field-selector status.phase=Running -o name | wc -l) >= 2)); }

install_kustomize default
await_ready

cronjob sleeper "@every 5s" "sleep 600" "concurrencyPolicy: Allow" | k apply -f - >/dev/null
await 120 "two running pods" two_pods_run

k delete "$CRONJOBS/sleeper" >/dev/null
deleted=$SECONDS
# The garbage collector can take 30 s to learn of a new CRD.
await 120 "the Jobs and pods to go" gone jobs,pods
note "Jobs and pods were gone after $((SECONDS - deleted)) s"
