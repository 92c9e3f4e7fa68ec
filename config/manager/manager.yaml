# config/default and config/cert-manager each add a source of certificates.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cronwarden
  namespace: cronwarden-system
  labels:
    app.kubernetes.io/name: cronwarden
spec:
  replicas: 2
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
    spec:
      serviceAccountName: cronwarden
      nodeSelector:
        kubernetes.io/os: linux
      # Covers the shutdown delay (5 s), the drain (15 s) and the Lease's release.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          # A preference, so that a one-node cluster runs both replicas.
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cronwarden
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: manager
          image: cronwarden:0.3.0
          imagePullPolicy: IfNotPresent
          command: [/manager]
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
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
            # Short, as no CronJob can be applied until one replica is ready.
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            # No CPU limit: throttling would delay admissions and starts.
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
