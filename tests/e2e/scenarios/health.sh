# shellcheck shell=bash
# A CronJob that is not getting its work done says why, and those beside it stay quiet.

PERIOD=20
# The broken containers write this as their termination message and to their log.
PRIVATE=hunter2
LEAK="echo $PRIVATE | tee /dev/termination-log"

# variant NAME SCRIPT [FILTER] prints a CronJob as changed by a jq filter, in
# which `job`, `pod` and `main` are the paths of the three specs.
variant() {
  cronjob "$1" "@every ${PERIOD}s" "$2" | k create --dry-run=client -f - -o json | jq "
    def job: .spec.jobTemplate.spec;
    def pod: job.template.spec;
    def main: pod.containers[0];
    ${3:-.}"
}

cronjobs() {
  variant no-secret-env true 'main.envFrom = [{secretRef: {name: "db-login"}}]'
  variant no-secret-volume true '
    pod.volumes = [{name: "keys", secret: {secretName: "db-keys"}}] |
    main.volumeMounts = [{name: "keys", mountPath: "/keys"}]'
  variant no-image true 'main.image = "localhost/absent:1"'
  variant no-account true 'pod.serviceAccountName = "reporter"'
  variant crash-loop "$LEAK; exit 4" 'pod.restartPolicy = "OnFailure"'
  variant hang "sleep 900" '.spec.succeedWithinSeconds = 15'
  variant exit-never "$LEAK; exit 3" 'job.backoffLimit = 0'
  variant exit-on-failure "$LEAK; exit 5" 'job.backoffLimit = 1 | pod.restartPolicy = "OnFailure"'
  variant out-of-memory "exec dd if=/dev/zero of=/dev/null bs=200M count=1" '
    job.backoffLimit = 0 | main.resources.limits.memory = "32Mi"'
  variant deadline "sleep 900" 'job.activeDeadlineSeconds = 5'

  variant healthy true
  variant long-init true 'pod.initContainers = [main | .name = "init" | .command = ["sleep", "900"]]'
  variant long-run "sleep 900"
  variant queued true 'job.suspend = true'
}

# NAME|REASON|CAUSE
BROKEN=(
  'no-secret-env|JobStuck|secret "db-login" not found'
  'no-secret-volume|JobStuck|secret "db-keys" not found'
  'no-image|JobStuck|cannot get image "localhost/absent:1"'
  'no-account|JobStuck|serviceaccount "reporter" not found'
  'crash-loop|JobStuck|keeps crashing: it ended with exit code 4'
  'hang|Overdue|is still active'
  'exit-never|JobFailed|exit code 3'
  'exit-on-failure|JobFailed|exit code 5'
  'out-of-memory|JobFailed|OOMKilled'
  'deadline|JobFailed|DeadlineExceeded'
)
MENDED=(no-image no-secret-env no-secret-volume no-account)
QUIET=(healthy long-init long-run queued)

health() { field "$CRONJOBS/$1" .status.health; }

# The conditions as `kubectl describe` shows them.
describes() { k describe "$CRONJOBS/$1" | sed -n '/^  Conditions:/,/^  [A-Z]/p' | grep -F -- "$2"; }

# What `cronwarden status` says, which must exit with 1 as something is degraded.
findings() {
  local code=0
  cronwarden status -n "$TESTS" "$@" || code=$?
  ((code == 1))
}

# The reasons of the alerts that are firing for a CronJob, other than for missed slots.
firing() { query "ALERTS{alertstate='firing', namespace='$TESTS', cronjob='$1', reason!='Missed'}" .reason; }

# Seconds from its first slot until it was degraded, by the cluster's clocks.
seconds_to_degrade() {
  k get "$CRONJOBS/$1" -o json | jq '
    (.status.conditions[] | select(.type == "Degraded").lastTransitionTime | fromdate)
    - (.metadata.creationTimestamp | fromdate) - '"$PERIOD"
}

recorded() { field "$CRONJOBS/$1" '.status.recentRuns[*].result' | grep -w "$2"; }

install_kustomize default
await_ready
start_prometheus
cronjobs >"$WORK/cronjobs.json"
k apply -f "$WORK/cronjobs.json" >/dev/null 2>"$WORK/warnings"
kubectl -n "$TESTS" get "$CRONJOBS" --watch -o json >"$WORK/history.json" &

# This install may not look up Secrets, so only the ServiceAccount is missed ahead of the slot.
grep -F 'ServiceAccount "reporter" does not exist' "$WORK/warnings" >/dev/null
await "$PERIOD" "no-account to be CannotStart" prints CannotStart health no-account

for row in "${BROKEN[@]}"; do
  IFS='|' read -r name reason cause <<<"$row"
  await 120 "$name to be $reason" prints "$reason" health "$name"
  await 5 "$name to say: $cause" describes "$name" "$cause"
  findings "$name" | tee -a "$WORK/told" | grep -F -- "$cause" >/dev/null
  took=$(seconds_to_degrade "$name")
  note "$name was $reason, and degraded $took s after its first slot"
  [[ $name != no-* ]] || ((took <= 30)) || fail "that is over 30 s"
done
cronwarden status -n "$TESTS" healthy >/dev/null
await 30 "the log of a crashed container" prints "$PRIVATE" cronwarden logs -n "$TESTS" crash-loop

for row in "${BROKEN[@]}"; do
  IFS='|' read -r name reason _ <<<"$row"
  await 180 "an alert for $name" prints "$reason" firing "$name"
done
note "each raised an alert with its name and reason"

k patch "$CRONJOBS/no-image" --type=json -p "[{\"op\": \"replace\", \"value\": \"$E2E_WORKLOAD_IMAGE\",
  \"path\": \"/spec/jobTemplate/spec/template/spec/containers/0/image\"}]" >/dev/null
k create secret generic db-login >/dev/null
k create secret generic db-keys >/dev/null
k create serviceaccount reporter >/dev/null
mended=$SECONDS
await 30 "the Job with the wrong image to be given up" recorded no-image NeverStarted
for name in "${MENDED[@]}"; do
  # The kubelet and the Job controller back off for minutes.
  await 300 "$name to succeed" recorded "$name" Succeeded
  # CannotStart stands until the next check, which is within 30 s.
  if [[ $name == no-account ]]; then limit=40; else limit=5; fi
  await "$limit" "$name to be healthy" prints Healthy health "$name"
  note "$name was healthy within $((SECONDS - mended)) s of its fix"
done
for name in "${MENDED[@]}"; do await 30 "the alert for $name to clear" prints "" firing "$name"; done

for name in "${QUIET[@]}"; do
  prints Healthy jq -rs --arg name "$name" \
    'map(select(.metadata.name == $name).status.health // empty) | unique[]' "$WORK/history.json"
  # The slow ones outlast their next slots, and so do miss those.
  prints "" query "last_over_time(ALERTS{cronjob='$name', reason!='Missed'}[1h])" .alertname
done
recorded healthy Succeeded >/dev/null
note "${QUIET[*]} were healthy throughout"

k get pods -o 'jsonpath={..terminated.message}' | grep -c "$PRIVATE" >/dev/null
{
  jq .status "$WORK/history.json"
  k get events -o json
  findings -o json
  query "last_over_time({namespace='$TESTS'}[1h])" tojson
  ksys logs -l "$OURS" --tail=-1
} >>"$WORK/told"
if grep "$PRIVATE" "$WORK/told"; then fail "a termination message or a log line was repeated"; fi
note "no termination message was repeated"
