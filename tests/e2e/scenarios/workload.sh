# shellcheck shell=bash
# A Workload's pod starts with its Secret and ConfigMap mounted, rolls once when
# they change, and follows a change of kind.

WORKLOAD=workloads.apps.tutorial.kubebuilder.io/worker

# apply_workload KIND GREETING. The pod reads its files once, as it starts.
apply_workload() {
  k apply -f - >/dev/null <<EOF
apiVersion: apps.tutorial.kubebuilder.io/v1
kind: Workload
metadata:
  name: worker
spec:
  secrets:
    - name: worker-secret
      stringData: {word: sesame}
  configMaps:
    - name: worker-config
      data: {greeting: $2}
  template:
    apiVersion: apps/v1
    kind: $1
    spec:
      selector:
        matchLabels: {app: worker}
      template:
        metadata:
          labels: {app: worker}
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: main
              image: $E2E_WORKLOAD_IMAGE
              imagePullPolicy: $E2E_PULL_POLICY
              command:
                - sh
                - -c
                - cat /etc/config/worker-config/greeting /etc/secrets/worker-secret/word && echo && exec sleep 600
EOF
}

await_workload_ready() { await 120 "status.ready" prints true field "$WORKLOAD" .status.ready; }
replica_sets() { k get replicasets -o json | jq '.items | length'; }

install_kustomize apps
await_ready

apply_workload Deployment open-
await_workload_ready
await 30 "the pod's log" prints open-sesame k logs deployment/worker
note "the pod read its Secret and ConfigMap"

apply_workload Deployment close-
await 120 "a pod with the new data" prints close-sesame k logs deployment/worker
await_workload_ready
prints 2 replica_sets
note "new data rolled the pods once"

degraded() { field "$WORKLOAD" '.status.conditions[?(@.type=="Degraded")].reason'; }
change_deployment() { k patch "$WORKLOAD" --type=merge -p "{\"spec\": {\"template\": {\"spec\": $1}}}" >/dev/null; }
change_deployment '{"template": {"spec": {"serviceAccountName": "absent"}}}'
await 60 "refused pods to degrade it" prints ReplicaFailure degraded
change_deployment '{"progressDeadlineSeconds": 5, "template": {"spec": {"serviceAccountName": "default", "nodeSelector": {"no": "node"}}}}'
await 60 "the progress deadline to degrade it" prints ProgressDeadlineExceeded degraded
change_deployment '{"progressDeadlineSeconds": null, "template": {"spec": {"nodeSelector": null}}}'
await_workload_ready
prints AsExpected degraded
note "refused pods and a passed deadline each degraded it, until it was mended"

apply_workload DaemonSet close-
await 120 "the Deployment to go" gone deployments,replicasets
await 120 "the DaemonSet's log" prints close-sesame k logs daemonset/worker
await_workload_ready
note "a DaemonSet replaced the Deployment"

k delete "$WORKLOAD" >/dev/null
await 120 "the DaemonSet and pods to go" gone daemonsets,pods
await 60 "the Secret and ConfigMap to go" gone secret/worker-secret configmap/worker-config
