# shellcheck shell=bash
# A WebApp's pods answer through its Service, scale, and go with it.

WEBAPP=webapps.apps.tutorial.kubebuilder.io/site

install_kustomize apps
await_ready

k apply -f - >/dev/null <<EOF
apiVersion: apps.tutorial.kubebuilder.io/v1
kind: WebApp
metadata:
  name: site
spec:
  image: $E2E_WORKLOAD_IMAGE
  port: 8080
  enableService: true
EOF
prints 1 field "$WEBAPP" .spec.replicas

# A WebApp runs its image's own command, and busybox's serves nothing. The
# controller owns none of these fields, so it must leave them alone.
await 60 "the Deployment" k get deployment/site
k patch deployment/site --patch-file /dev/stdin >/dev/null <<EOF
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          imagePullPolicy: $E2E_PULL_POLICY
          command: [sh, -c, 'mkdir /www && echo "port \$PORT" >/www/index.html && exec httpd -f -p "\$PORT" -h /www']
EOF
await 120 "Ready" prints True field "$WEBAPP" '.status.conditions[?(@.type=="Ready")].status'

port=$(field service/site '.spec.ports[0].port')
await 60 "an answer through the Service" \
  prints "port 8080" kubectl get --raw "/api/v1/namespaces/$TESTS/services/site:$port/proxy/"
note "the pod answered through the Service"

k scale "$WEBAPP" --replicas 2 >/dev/null
await 120 "two ready replicas" prints 2 field "$WEBAPP" .status.readyReplicas
note "scaled to two ready replicas"

k patch "$WEBAPP" --type merge -p '{"spec": {"enableService": false}}' >/dev/null
await 60 "the Service to go" gone service/site

k delete "$WEBAPP" >/dev/null
await 120 "the Deployment and pods to go" gone deployments,pods
