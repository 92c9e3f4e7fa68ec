# shellcheck shell=bash
# With config/cert-manager, a changed Secret is served with no restart. This
# script stands in for cert-manager: it writes the Secret and the CA bundle.

HOST=cronwarden-webhook.$SYSTEM.svc

# make_leaf SERIAL writes a new key and leaf into the Secret.
make_leaf() {
  openssl req -new -newkey rsa:2048 -nodes -subj /CN=leaf -keyout "$WORK/tls.key" -out "$WORK/tls.csr" 2>/dev/null
  printf 'subjectAltName=DNS:%s\nextendedKeyUsage=serverAuth\n' "$HOST" >"$WORK/extensions"
  openssl x509 -req -in "$WORK/tls.csr" -CA "$WORK/ca.crt" -CAkey "$WORK/ca.key" -set_serial "0x$1" \
    -days 1 -extfile "$WORK/extensions" -out "$WORK/tls.crt" 2>/dev/null
  ksys create secret tls cronwarden-serving-cert --cert "$WORK/tls.crt" --key "$WORK/tls.key" \
    --dry-run=client -o yaml | ksys apply --server-side -f - >/dev/null
}

inject_ca() {
  local kind bundle
  bundle=$(openssl base64 -A -in "$WORK/ca.crt")
  for kind in mutating validating; do
    kubectl patch "${kind}webhookconfiguration" cronwarden --type json \
      -p '[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "'"$bundle"'"}]' >/dev/null
  done
}

# served_serial POD, from a fresh handshake. A forward can die with its first
# connection, so each call makes its own.
served_serial() (
  local address
  exec 3< <(exec kubectl -n "$SYSTEM" port-forward --address 127.0.0.1 "$1" :9443)
  trap 'kill $! 2>/dev/null' EXIT
  # "Forwarding from 127.0.0.1:PORT -> 9443"
  read -r -t 20 _ _ address _ <&3 || exit
  { openssl s_client -connect "$address" -servername "$HOST" </dev/null 2>/dev/null || true; } |
    openssl x509 -noout -serial
)

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=e2e-ca -days 1 \
  -keyout "$WORK/ca.key" -out "$WORK/ca.crt" 2>/dev/null
install_kustomize cert-manager
make_leaf 01
inject_ca
await_ready

pods=$(ksys get pods -l "$OURS" -o name)
for pod in $pods; do await 30 "$pod to serve the first leaf" prints serial=01 served_serial "$pod"; done

make_leaf 02
changed=$SECONDS
# Most of this is the kubelet, which refreshes a volume about once a minute.
for pod in $pods; do await 180 "$pod to serve the second leaf" prints serial=02 served_serial "$pod"; done
note "every replica served the new leaf within $((SECONDS - changed)) s"

webhooks_answer >/dev/null
prints "$pods" ksys get pods -l "$OURS" -o name
prints 0 restarts
