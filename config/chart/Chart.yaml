apiVersion: v2
name: cronwarden
description: Admission webhooks, certificates and a controller for the Kubebuilder CronJob
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.29.0-0"
