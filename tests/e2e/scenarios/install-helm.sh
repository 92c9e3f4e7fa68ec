# shellcheck shell=bash
# The chart admits within 10 s, and uninstalling leaves users' objects.

install_helm
check_first_apply

helm uninstall cronwarden -n "$SYSTEM" >/dev/null
check_uninstalled
