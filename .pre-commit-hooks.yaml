# Both check the whole repository, as a file may be a patch or a template by what is around it.
- id: cronwarden
  name: cronwarden check
  description: Checks CronJobs, with a cronwarden that pre-commit builds.
  language: rust
  entry: cronwarden check .
  files: (?i)\.(ya?ml|json)$
  pass_filenames: false
- id: cronwarden-system
  name: cronwarden check
  description: Checks CronJobs, with the cronwarden on PATH.
  language: system
  entry: cronwarden check .
  files: (?i)\.(ya?ml|json)$
  pass_filenames: false
