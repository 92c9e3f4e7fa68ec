# shellcheck shell=bash
# A missing Calendar, a holiday and a hold each stop the runs, and they go on afterwards.

calendar() {
  k apply -f - >/dev/null <<EOF
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: Calendar
metadata: {name: days}
spec: {exclusions: [$1]}
EOF
}

shows() { prints "$1" field cwj/tick .status.health; }

succeeds_after() {
  k get cwj/tick -o json | jq -e --arg time "$1" 'any(.status.recentRuns[]; .result == "Succeeded" and .scheduledAt > $time)'
}

now() { jq -nr 'now | todate'; }

install_kustomize default
await_ready

cronjob tick "@every 5s" true "calendars: [days]" | k apply -f - >/dev/null 2>"$WORK/warnings"
grep -q calendar-missing "$WORK/warnings"
await 10 "the missing Calendar to show" shows CalendarMissing

calendar '{from: "2020-01-01", to: "2098-12-31"}'
await 10 "the next slot to move" prints 2099 bash -c "kubectl -n $TESTS get cwj/tick -o json | jq -r '.status.nextScheduleTime[:4]'"
gone jobs
note "nothing ran without the Calendar, or on its holiday"

lifted=$(now)
calendar '{date: "2099-01-01"}'
await 60 "a run" succeeds_after "$lifted"

cw hold --for 20s >/dev/null
held=$(now) until=$(field cwj/tick .status.heldUntil)
shows Held
cw status >/dev/null
await 90 "a run after the hold" succeeds_after "$until"
k get events --field-selector reason=JobCreated -o json | jq -e --arg from "$held" --arg to "$until" '
  [.items[] | (.firstTimestamp // .eventTime)[:19] + "Z"] | length > 0 and all(. <= $from or . >= $to)' >/dev/null
shows Healthy
note "the hold started no Job, and ended by itself"
