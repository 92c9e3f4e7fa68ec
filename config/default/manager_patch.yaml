- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --cert-secret=$(POD_NAMESPACE)/cronwarden-webhook-cert
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --cert-san=cronwarden-webhook.$(POD_NAMESPACE).svc
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --webhook-config=cronwarden
