# shellcheck shell=bash
# The steps of the migration guide: a running built-in Job holds ours, and no slot runs twice.

our_jobs() { k get jobs -l batch.tutorial.kubebuilder.io/cronjob=report -o name; }
built_in_has_run() { [[ -n $(field cronjob.batch/report .status.lastScheduleTime) ]]; }
ours_has_succeeded() { [[ -n $(field cwj/report .status.lastSuccessfulTime) ]]; }

install_kustomize default builtin-advice
await_ready

built_in() {
  cronjob report "$1" "sleep 70" "concurrencyPolicy: Forbid" | sed 's|^apiVersion: .*|apiVersion: batch/v1|'
}
advises() { built_in "*/7 * * * *" | k create --dry-run=server -f - 2>&1 | grep uneven-step; }
await 30 "advice on batch/v1" advises

built_in "* * * * *" | k apply -f - >/dev/null
cw import --name report 2>/dev/null | sed 's/sleep 70/"true"/' | k apply -f - >/dev/null
await 90 "the built-in run" built_in_has_run
prints LeftToBuiltIn field cwj/report '.status.conditions[?(@.type=="Available")].reason'
prints "" our_jobs

k patch cronjob.batch report -p '{"spec":{"suspend":true}}' >/dev/null
await 150 "our run" ours_has_succeeded
k get jobs -o json | jq -e '
  def made_by($api): [.items[] | select(.metadata.ownerReferences[0].apiVersion == $api)];
  def suffix: .metadata.name | ltrimstr("report-") | tonumber;
  made_by("batch/v1") as $old | (made_by("batch.tutorial.kubebuilder.io/v1") | min_by(suffix)) as $ours |
  ($old | length) == 1 and ($ours | suffix) == ($old[0] | suffix + 1) * 60 and
    $ours.metadata.creationTimestamp >= $old[0].status.completionTime
' >/dev/null
note "ours ran the very next slot, once the built-in Job had ended"
