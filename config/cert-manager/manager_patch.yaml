- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --webhook-cert-path=/etc/cronwarden/tls
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value:
    - name: serving-cert
      mountPath: /etc/cronwarden/tls
      readOnly: true
- op: add
  path: /spec/template/spec/volumes
  value:
    - name: serving-cert
      secret:
        secretName: cronwarden-serving-cert
