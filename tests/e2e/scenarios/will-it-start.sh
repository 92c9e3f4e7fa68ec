# shellcheck shell=bash
# What we say at apply time, against what Kubernetes then does with the same template as a plain Job.

DATA=$E2E/scenarios/will-it-start

# try_pod NAMESPACE [FLAG...] creates a pod that stays.
try_pod() {
  kubectl -n "$TESTS-$1" run holder --image="$E2E_WORKLOAD_IMAGE" --image-pull-policy="$E2E_PULL_POLICY" \
    --overrides='{"spec": {"terminationGracePeriodSeconds": 1}}' "${@:2}" -- sleep 900
}

# refuses WORDS COMMAND...
refuses() {
  local answer
  answer=$("${@:2}" 2>&1) && return 1
  echo "$answer"
  [[ $answer == *"$1"* ]]
}

# Policies, quotas and new namespaces each take a moment to come into force.
await_fixtures() {
  local namespace
  for namespace in $(kubectl get namespaces -l "$FIXTURES" -o 'jsonpath={..metadata.name}'); do
    await 60 "$namespace to be set up" kubectl -n "$namespace" get serviceaccount/default configmap/kube-root-ca.crt
  done
  await 60 "the quota of pods" try_pod full
  await 60 "the quota of memory" refuses "must specify" try_pod quota --dry-run=server
  await 60 "the LimitRange" refuses "usage per" try_pod limits --dry-run=server --override-type=strategic \
    --overrides='{"spec": {"containers": [{"name": "holder", "resources": {"limits": {"memory": "1Gi"}}}]}}'
  await 60 "the policy on pods" refuses "no bare pods" try_pod pod-policy --dry-run=server
  await 60 "the broken policy" refuses "resulted in error" try_pod broken --dry-run=server
  await 60 "the policy on Jobs" refuses "name a team" kubectl -n "$TESTS-job-policy" create job a --image=a --dry-run=server
  await 60 "the quota of Jobs" refuses "exceeded quota" kubectl -n "$TESTS-no-jobs" create job a --image=a --dry-run=server
}

# Reads a CronJob, and prints our answer to it.
judge() {
  local text verdict=silent
  if ! text=$(kubectl apply --dry-run=server -f - 2>&1 >/dev/null); then
    verdict=denied
  elif [[ -n $text ]]; then
    verdict=warned
  fi
  jq -n --arg verdict "$verdict" --arg text "$text" '{answer: {$verdict, $text}}'
}

# Reads a Job, creates it, and prints the API server's errors and warnings.
run_job() { { kubectl create -f - 2>&1 >/dev/null || true; } | jq -Rs '{created: .}'; }

# for_cases FILTER COMMAND gives the command each case, as the filter makes it a manifest.
for_cases() {
  local manifest
  jq -c "{name, namespace} as \$metadata | $1 | .metadata += \$metadata" "$WORK/cases.json" |
    while read -r manifest; do "$2" <<<"$manifest"; done
}

all_agree() {
  kubectl get jobs,pods,events -A -o json >"$WORK/cluster.json" || return
  jq -r --slurpfile cases "$WORK/tried.json" -f "$DATA/compare.jq" "$WORK/cluster.json" >"$WORK/differences" || return
  cat "$WORK/differences"
  [[ ! -s $WORK/differences ]]
}

count() { jq -s "map(select($1)) | length" "$WORK/cases.json"; }

install_kustomize default secret-checks
await_ready
jq -n -f "$DATA/cluster.jq" | kubectl create -f - >/dev/null
await_fixtures

jq -n --arg image "$E2E_WORKLOAD_IMAGE" --arg pull "$E2E_PULL_POLICY" -f "$DATA/cases.jq" >"$WORK/cases.json"
for_cases '{apiVersion: "batch.tutorial.kubebuilder.io/v1", kind: "CronJob", spec: {schedule: "@daily", jobTemplate: .template}}' \
  judge >"$WORK/answers.json"
for_cases '{apiVersion: "batch/v1", kind: "Job"} + .template' run_job >"$WORK/created.json"
jq -n --slurpfile cases "$WORK/cases.json" --slurpfile answers "$WORK/answers.json" --slurpfile created "$WORK/created.json" \
  '[$cases, $answers, $created] | transpose[] | add' >"$WORK/tried.json"
await 240 "Kubernetes to agree with us" all_agree

note "of $(count true) templates:"
note "$(count '.class == "starts"') ran, and we had said nothing"
note "$(count '.class == "relayed"') ran, and we had passed on the API server's own warning"
note "$(count '.class == "doubted"') ran though we had warned, as a policy told us from the Job controller"
note "$(count '.verdict == "denied"') did not start, and we had denied them"
note "$(count '.class == "foreseen" and .verdict == "warned"') did not start, and we had warned"
note "$(count '.class == "waits"') waited for a node or for room, and we had said nothing"
note "$(count '.class == "only-a-run"') did not start, for a cause that only a run can show"

# A Secret that goes after the apply. The schedule's next slot is half a year away.
health() { field "$CRONJOBS/report" .status.health; }
k create secret generic login >/dev/null
cronjob report "0 0 1 $(((10#$(date +%m) + 5) % 12 + 1)) *" true | k create --dry-run=client -f - -o json |
  jq '.spec.jobTemplate.spec.template.spec.containers[0].envFrom = [{secretRef: {name: "login"}}]' |
  k apply --warnings-as-errors -f - >/dev/null
await 30 "the CronJob to be healthy" prints Healthy health
k delete secret login >/dev/null
k patch "$CRONJOBS/report" --type=merge -p '{"spec": {"failedJobsHistoryLimit": 2}}' >/dev/null
await 60 "the Secret to be missed" prints CannotStart health
field "$CRONJOBS/report" '.status.conditions[?(@.type=="Degraded")].message' | grep -F 'Secret "login" does not exist' >/dev/null
k create secret generic login >/dev/null
await 60 "the fault to clear" prints Healthy health
gone jobs
note "a deleted Secret was CannotStart ahead of any run, until it was back"
