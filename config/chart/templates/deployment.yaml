{{- $mounted := eq .Values.certificates.mode "cert-manager" -}}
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
      maxSurge: 1
      maxUnavailable: 0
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
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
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
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 8443
            - name: health
              containerPort: 8081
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
      {{- if $mounted }}
          volumeMounts:
            - name: serving-cert
              mountPath: /etc/cronwarden/tls
              readOnly: true
      volumes:
        - name: serving-cert
          secret:
            secretName: cronwarden-serving-cert
      {{- end }}
