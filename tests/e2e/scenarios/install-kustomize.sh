# shellcheck shell=bash
# config/default admits within 10 s, and undeploying leaves users' objects.

install_kustomize default
check_first_apply

kubectl diff -k "$WORK"
note "the live objects show no drift from the manifests"

kubectl delete -k "$WORK" -l "$OURS" >/dev/null
check_uninstalled
