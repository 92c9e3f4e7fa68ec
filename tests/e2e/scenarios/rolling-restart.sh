# shellcheck shell=bash
# A rolling restart under steady applies fails no admission, and neither loses
# nor doubles a slot.

PERIOD=5

# Each apply is a real change, so it passes through both webhooks.
apply_steadily() {
  local n=0 end=$((SECONDS + 600))
  while [[ ! -e $WORK/stop ]] && ((SECONDS < end)); do
    n=$((n + 1))
    idle_cronjob steady "startingDeadlineSeconds: $((100 + n))" |
      k apply --server-side -f - >>"$WORK/admitted" 2>>"$WORK/apply.log" || echo "$n" >>"$WORK/refused"
  done
}

# One line for each Job that has existed, oldest first: its slot.
slots() { sort -u "$WORK/jobs" | sed -n 's/^ticker-\([0-9]*\) .*/\1/p' | sort -n; }
has_slots() { (($(slots | wc -l) >= $1)); }

install_kustomize default
await_ready
old_pods=$(ksys get pods -l "$OURS" -o name)

kubectl -n "$TESTS" get jobs --watch -o 'jsonpath={.metadata.name} {.metadata.uid}{"\n"}' >"$WORK/jobs" &
# With no history, no old Job's name stands in the way of running a slot twice.
cronjob ticker "@every ${PERIOD}s" true "concurrencyPolicy: Allow" "successfulJobsHistoryLimit: 0" |
  k apply -f - >/dev/null
apply_steadily &
applier=$!
await 60 "two slots before the restart" has_slots 2

ksys rollout restart deployment/cronwarden >/dev/null
await_rollout
# shellcheck disable=SC2086 # one argument for each pod
await 60 "the old pods to go" prints "" ksys get $old_pods --ignore-not-found -o name
await 60 "three slots after the restart" has_slots $(($(slots | wc -l) + 3))
touch "$WORK/stop"
wait "$applier"

[[ ! -e $WORK/refused ]] || fail "$(wc -l <"$WORK/refused") applies failed: $(cat "$WORK/apply.log")"
note "$(wc -l <"$WORK/admitted") applies, none failed"

seen=$(slots)
previous=
for slot in $seen; do
  [[ -z $previous ]] || ((slot - previous == PERIOD)) || fail "slot $slot followed $previous"
  previous=$slot
done
note "$(wc -l <<<"$seen") slots, none lost or doubled"
prints 0 restarts
