apiVersion: apps/v1
kind: Deployment
metadata:
  name: nod
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: nod}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nod}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would set NOD_PORT and the like, which are no settings.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nod}
      containers:
        - name: nod
          image: nod
          ports:
            - {name: http, containerPort: 7460}
          env:
            - name: REDIS_URL
              value: redis://nod-redis:6379
            - name: NOD_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: nod-keys, key: redis-password}
            - name: NOD_API_TOKEN # Without it, each replica would make tokens of its own.
              valueFrom:
                secretKeyRef: {name: nod-keys, key: admin-token}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          # Only readiness follows Redis: a restart would not bring it back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 2
          lifecycle:
            preStop: # Keeps serving until the Service has dropped this pod.
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/nod, readOnly: true}
            - {name: data, mountPath: /var/lib/nod}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          secret: {secretName: nod-settings, defaultMode: 288} # 0440
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: nod
spec:
  selector: {app.kubernetes.io/name: nod}
  ports:
    - {name: http, port: 7460, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nod
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nod}
