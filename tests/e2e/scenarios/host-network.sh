# shellcheck shell=bash
# The chart works on the node's network with other ports, and keeps to its namespace selector.

install_helm --set hostNetwork=true,replicas=1,webhook.port=19443,metrics.port=18443,probes.port=18081 \
  --set-json "webhook.namespaceSelector={\"matchLabels\": {\"kubernetes.io/metadata.name\": \"$TESTS\"}}"
await_ready

address=$(ksys get pods -l "$OURS" -o 'jsonpath={.items[0].status.hostIP}')
prints "$address:19443" ksys get endpointslices -l kubernetes.io/service-name=cronwarden-webhook \
  -o 'jsonpath={.items[0].endpoints[0].addresses[0]}:{.items[0].ports[0].port}'
note "the webhooks answer at $address:19443"

idle_cronjob outside | prints "" ksys create --dry-run=server -f - -o 'jsonpath={.spec.concurrencyPolicy}'
note "another namespace's writes are not sent to them"

ksys rollout restart deployment/cronwarden >/dev/null
await_ready
note "a new pod took over the ports"
