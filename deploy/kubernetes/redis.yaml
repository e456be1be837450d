# One Redis on a volume. To use your own, leave this file out and change REDIS_URL in gate.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nod-redis
spec:
  serviceName: nod-redis
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nod-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nod-redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8-alpine
          # A lost commit or an evicted record could let a call run twice.
          args: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction,
                 --maxmemory, 512mb, --requirepass, $(REDISCLI_AUTH)]
          ports:
            - {name: redis, containerPort: 6379}
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: nod-keys, key: redis-password}
          livenessProbe:
            tcpSocket: {port: redis}
            initialDelaySeconds: 10
          readinessProbe:
            exec: {command: [sh, -c, redis-cli ping | grep -q PONG]}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi} # Twice maxmemory: rewriting the log forks.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: nod-redis
spec:
  selector: {app.kubernetes.io/name: nod-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
# Whoever can write to Redis can forge an approval.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nod-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nod-redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nod}
      ports:
        - {port: 6379}
