apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector:
    app.kubernetes.io/name: recall-redis
  ports:
    - name: redis
      port: 6379
---
# It keeps nothing on disk: the workers refill it from the store.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: recall-redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recall-redis
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
        runAsUser: 999
      containers:
        - name: redis
          image: redis:8-alpine
          command: [redis-server]
          args: [--requirepass, $(REDISCLI_AUTH), --maxmemory-policy, noeviction, --save, ""]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: recall-redis
                  key: password
          ports:
            - containerPort: 6379
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: recall-redis
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: recall-worker
      ports:
        - port: 6379
