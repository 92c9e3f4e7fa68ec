# Keys for k9s's view of Cronwarden's CronJobs, `:cwj`. They need cronwarden, kubectl and less.
# Each goes through `env`, so that it acts on the cluster that `k9s --kubeconfig` shows.
plugins:
  cronwarden-trigger:
    shortCut: t
    description: Trigger
    scopes: [cwj]
    dangerous: true
    confirm: true
    command: env
    args:
      - KUBECONFIG=$KUBECONFIG
      - cronwarden
      - trigger
      - $NAME
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
  cronwarden-suspend:
    shortCut: s
    description: Suspend
    scopes: [cwj]
    dangerous: true
    confirm: true
    command: env
    args:
      - KUBECONFIG=$KUBECONFIG
      - kubectl
      - patch
      - cwj/$NAME
      - --type=merge
      - '--patch={"spec":{"suspend":true}}'
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
  cronwarden-resume:
    shortCut: u
    description: Resume
    scopes: [cwj]
    dangerous: true
    confirm: true
    command: env
    args:
      - KUBECONFIG=$KUBECONFIG
      - kubectl
      - patch
      - cwj/$NAME
      - --type=merge
      - '--patch={"spec":{"suspend":false}}'
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
  cronwarden-status:
    shortCut: i
    description: Status
    scopes: [cwj]
    command: env
    args:
      - KUBECONFIG=$KUBECONFIG
      - sh
      - -c
      - 'cronwarden "$@" 2>&1 | less'
      - sh
      - status
      - $NAME
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
  cronwarden-logs:
    shortCut: l
    description: Logs
    scopes: [cwj]
    command: env
    args:
      - KUBECONFIG=$KUBECONFIG
      - sh
      - -c
      - 'cronwarden "$@" 2>&1 | less'
      - sh
      - logs
      - $NAME
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
