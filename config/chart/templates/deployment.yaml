{{- $mounted := eq .Values.certificates.mode "cert-manager" -}}
{{- if ne 3 (list (int .Values.webhook.port) (int .Values.metrics.port) (int .Values.probes.port) | uniq | len) -}}
{{- fail "webhook.port, metrics.port and probes.port must differ" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cronwarden
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronwarden.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      {{- /* A new pod may have no node to go to until an old one has freed its ports. */}}
      maxSurge: 1
      maxUnavailable: 1
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: cronwarden
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cronwarden
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: cronwarden
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cronwarden
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: manager
          image: {{ include "cronwarden.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/manager]
          args:
            - --leader-elect
            - --health-probe-bind-address=:{{ .Values.probes.port }}
            - --metrics-bind-address=:{{ .Values.metrics.port }}
            {{- if ne (int .Values.webhook.port) 9443 }}
            - --webhook-port={{ .Values.webhook.port }}
            {{- end }}
            {{- if $mounted }}
            - --webhook-cert-path=/etc/cronwarden/tls
            {{- else }}
            - --cert-secret=$(POD_NAMESPACE)/cronwarden-webhook-cert
            - --cert-san=cronwarden-webhook.$(POD_NAMESPACE).svc
            - --webhook-config=cronwarden
            {{- end }}
            {{- with .Values.enableKinds }}
            - --enable-kinds={{ join "," . }}
            {{- end }}
            {{- if not .Values.cronjobMetrics.enabled }}
            - --cronjob-metrics=false
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- if .Values.timeZones.volume }}
            - name: CRONWARDEN_TZDIR
              value: /etc/cronwarden/zoneinfo
            {{- end }}
          ports:
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
            - name: health
              containerPort: {{ .Values.probes.port }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if or $mounted .Values.timeZones.volume }}
          volumeMounts:
            {{- if $mounted }}
            - name: serving-cert
              mountPath: /etc/cronwarden/tls
              readOnly: true
            {{- end }}
            {{- if .Values.timeZones.volume }}
            - name: zoneinfo
              mountPath: /etc/cronwarden/zoneinfo
              readOnly: true
            {{- end }}
      volumes:
        {{- if $mounted }}
        - name: serving-cert
          secret:
            secretName: cronwarden-serving-cert
        {{- end }}
        {{- with .Values.timeZones.volume }}
        - name: zoneinfo
          {{- toYaml . | nindent 10 }}
        {{- end }}
      {{- end }}
