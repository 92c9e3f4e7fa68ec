# shellcheck shell=bash
# A Prometheus on loopback that scrapes each replica, with the shipped alert rules.

# The address that a program has logged, once it listens.
listening() { grep -E 'Forwarding from|Listening on' "$1" | grep -m1 -oE '127\.0\.0\.1:[1-9][0-9]*'; }

scraper_token() { ksys get secret cronwarden-scraper-token -o json | jq -ej '.data.token // empty | @base64d'; }

start_prometheus() {
  local pod targets=
  kubectl apply -f "$ROOT/config/components/service-monitor/scraper.yaml" >/dev/null
  await 30 "the scraper's token" scraper_token
  scraper_token >"$WORK/token"
  for pod in $(ksys get pods -l "$OURS" -o 'jsonpath={.items[*].metadata.name}'); do
    kubectl -n "$SYSTEM" port-forward --address=127.0.0.1 "$pod" :8443 >"$WORK/$pod.log" 2>&1 &
    await 30 "a tunnel to $pod" listening "$WORK/$pod.log"
    targets+="'$(listening "$WORK/$pod.log")',"
  done
  # As the ServiceMonitor would have it, but more often.
  cat >"$WORK/prometheus.yaml" <<EOF
global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: ["$ROOT/config/chart/files/alerts.yaml"]
scrape_configs:
  - job_name: cronwarden-metrics
    scheme: https
    honor_labels: true
    authorization: {credentials_file: token}
    tls_config: {insecure_skip_verify: true}
    static_configs: [{targets: [$targets], labels: {namespace: $SYSTEM}}]
EOF
  prometheus --config.file="$WORK/prometheus.yaml" --storage.tsdb.path="$WORK/tsdb" \
    --web.listen-address=127.0.0.1:0 >"$WORK/prometheus.log" 2>&1 &
  await 30 "Prometheus" listening "$WORK/prometheus.log"
  await 60 "a scrape of the leader" prints cronwarden-metrics query 'leader_election_master_status == 1' .job
}

# query PROMQL FILTER prints the jq filter of each series' labels, without repeats.
query() {
  promtool query instant -o json "http://$(listening "$WORK/prometheus.log")" "$1" |
    jq -r "map(.metric | $2) | unique[]"
}
