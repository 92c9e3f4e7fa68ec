# shellcheck shell=bash
# Installing and removing Cronwarden, and the objects that scenarios share.

SYSTEM=cronwarden-system
TESTS=cronwarden-e2e
OURS=app.kubernetes.io/name=cronwarden
CRONJOBS=cronjobs.batch.tutorial.kubebuilder.io
CRDS=("$CRONJOBS" calendars.batch.tutorial.kubebuilder.io {webapps,workloads}.apps.tutorial.kubebuilder.io)
WEBHOOK_KINDS=mutatingwebhookconfigurations,validatingwebhookconfigurations
# What a scenario makes outside the tests' namespace has this label.
FIXTURES=cronwarden-e2e=fixture
FIXTURE_KINDS=namespaces,persistentvolumes,priorityclasses,runtimeclasses,validatingadmissionpolicybindings,validatingadmissionpolicies
SLOT=batch.tutorial.kubebuilder.io/scheduled-at

k() { kubectl -n "$TESTS" "$@"; }
cw() { cronwarden "$1" -n "$TESTS" "${@:2}"; }
ksys() { kubectl -n "$SYSTEM" "$@"; }

# install_kustomize ENTRY_POINT [COMPONENT], without any objects meant for cert-manager.
install_kustomize() {
  cp -R "$ROOT/config" "$WORK/config"
  cat >"$WORK/kustomization.yaml" <<EOF
resources: [config/$1]
components: [${2:+config/components/$2}]
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "$IMG"}
      - {op: replace, path: /spec/template/spec/containers/0/imagePullPolicy, value: $E2E_PULL_POLICY}
  - target: {group: cert-manager.io}
    patch: |
      {\$patch: delete, kind: Any, metadata: {name: any}}
EOF
  kubectl apply -k "$WORK" >/dev/null
}

# install_helm [HELM_FLAG...]
install_helm() {
  local image=(--set-string "image.repository=$IMG,image.tag=latest")
  if [[ $IMG == *@* ]]; then
    image=(--set-string "image.repository=${IMG%@*},image.digest=${IMG#*@}")
  elif [[ ${IMG##*/} == *:* ]]; then
    image=(--set-string "image.repository=${IMG%:*},image.tag=${IMG##*:}")
  fi
  helm install cronwarden "$ROOT/config/chart" -n "$SYSTEM" --create-namespace \
    "${image[@]}" --set "image.pullPolicy=$E2E_PULL_POLICY" "$@" >/dev/null
}

await_rollout() { ksys rollout status deployment/cronwarden --timeout=180s >/dev/null; }

await_ready() {
  await_rollout
  await 60 "the webhooks" webhooks_answer
}

# cronjob NAME SCHEDULE SCRIPT [SPEC_LINE...] prints a manifest. The script
# finds its slot in $SLOT.
cronjob() {
  cat <<EOF
apiVersion: batch.tutorial.kubebuilder.io/v1
kind: CronJob
metadata:
  name: $1
spec:
  schedule: "$2"
$(printf '  %s\n' "${@:4}")
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 1
          containers:
            - name: main
              image: $E2E_WORKLOAD_IMAGE
              imagePullPolicy: $E2E_PULL_POLICY
              command: [sh, -c, '$3']
              env:
                - name: SLOT
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['$SLOT']
EOF
}

idle_cronjob() { cronjob "$1" @daily true "suspend: true" "${@:2}"; }

# Acceptance alone proves nothing, since the API server takes a moment to
# notice a new configuration. Only a webhook sets this default or denies this.
webhooks_answer() {
  local denial
  idle_cronjob probe | prints Forbid k create --dry-run=server -f - -o 'jsonpath={.spec.concurrencyPolicy}' || return
  denial=$(cronjob probe "0 0 30 2 *" true | k create --dry-run=server -f - 2>&1) && return 1
  echo "$denial"
  [[ $denial == *spec.schedule* ]]
}

# Call straight after an install. Both times come from the cluster's clocks.
check_first_apply() {
  local admitted started
  await 180 "the webhooks" webhooks_answer
  admitted=$(idle_cronjob first | k apply -f - -o json | jq '.metadata.creationTimestamp | fromdate')
  await_rollout
  started=$(ksys get pods -l "$OURS" -o json |
    jq '[.items[].status.containerStatuses[].state.running.startedAt | fromdate] | min')
  note "first apply admitted $((admitted - started)) s after the first pod started"
  ((admitted - started <= 10)) || fail "that is over 10 s"
  prints 0 restarts
}

# Call straight after an uninstall that followed check_first_apply.
check_uninstalled() {
  prints "" kubectl get "$WEBHOOK_KINDS,clusterroles,clusterrolebindings" -l "$OURS" -o name 2>/dev/null ||
    fail "cluster-wide objects remain"
  await 60 "the manager's pods to go" prints "" ksys get pods -o name
  prints first field "$CRONJOBS/first" .metadata.name
  prints "" field "crd/$CRONJOBS" .metadata.deletionTimestamp
  note "uninstalling left the CRD and the CronJob"
}

restarts() {
  ksys get pods -l "$OURS" -o json | jq '[.items[].status.containerStatuses[].restartCount] | add'
}

# Whatever exists of the things that clean_cluster deletes.
footprint() {
  kubectl get crd "${CRDS[@]}" --ignore-not-found -o name &&
    kubectl get namespace "$SYSTEM" "$TESTS" --ignore-not-found -o name &&
    kubectl get "$FIXTURE_KINDS" -l "$FIXTURES" -o name &&
    kubectl get "$WEBHOOK_KINDS,clusterroles,clusterrolebindings" -l "$OURS" -o name
}

clean_cluster() {
  {
    kubectl delete "$WEBHOOK_KINDS" -l "$OURS"
    kubectl delete "$FIXTURE_KINDS" -l "$FIXTURES" --timeout=180s
    kubectl delete namespace "$TESTS" "$SYSTEM" --ignore-not-found --timeout=180s
    kubectl delete crd "${CRDS[@]}" --ignore-not-found --timeout=60s
    kubectl delete clusterrolebindings,clusterroles -l "$OURS"
  } >/dev/null
}

diagnose() {
  local namespace
  for namespace in "$SYSTEM" "$TESTS"; do
    kubectl -n "$namespace" get pods,jobs -o wide || true
    kubectl -n "$namespace" get events --sort-by=.metadata.creationTimestamp | tail -n 20 || true
  done
  ksys logs -l "$OURS" --prefix --tail=40 || true
}
