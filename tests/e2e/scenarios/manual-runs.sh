# shellcheck shell=bash
# A run with other arguments, following its logs, and the sample that runs B after A.
# shellcheck disable=SC2016 # the pods expand these

install_kustomize default
await_ready

for name in extract load; do
  cronjob "$name" @daily 'echo "$0 $DAY"; sleep 3; echo done' "suspend: true" | k apply -f - >/dev/null
done

cw trigger extract --env 'DAY=$(SLOT)' -- "it's late" >/dev/null
await 60 "a running pod" prints Running field pods .items[0].status.phase
prints $'it\'s late $(SLOT)\ndone' cw logs extract -f
await 30 "the record" prints true field cwj/extract '.status.recentRuns[0].overridden'
note "the arguments reached the pod as text, and logs -f followed it to its end"

sed "s|^\( *\)image: cronwarden:.*|\1image: $IMG\n\1imagePullPolicy: $E2E_PULL_POLICY|" "$ROOT/config/samples/chain.yaml" |
  k apply -f - >/dev/null 2>&1
cw trigger chain --wait --timeout 2m >/dev/null
k get jobs -o json | jq -e '
  def last_of($name): [.items[] | select(.metadata.ownerReferences[0].name == $name)] | max_by(.metadata.creationTimestamp);
  last_of("load") as $load | $load.status.succeeded == 1 and $load.status.startTime >= last_of("extract").status.completionTime
' >/dev/null
prints $'sh \ndone' cw logs extract
note "the chain ran load after extract, with the template's own arguments"
