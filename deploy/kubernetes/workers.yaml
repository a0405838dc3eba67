apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: recall-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recall-worker
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: recall
          args: [worker]
          env:
            - name: RECALL_URL
              value: http://server:7411
            # The pods wait for this secret, which the running server has to issue.
            - name: RECALL_TOKEN
              valueFrom:
                secretKeyRef:
                  name: recall-worker
                  key: token
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: recall-redis
                  key: password
            - name: RECALL_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
