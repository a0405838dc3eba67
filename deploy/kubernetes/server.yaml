apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  selector:
    app.kubernetes.io/name: recall-server
  ports:
    - name: http
      port: 7411
      targetPort: http
---
# Unlike a Deployment, a StatefulSet starts no new pod until the old one is known to be gone.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: server
spec:
  # Never more. A second would be refused by the replica.
  replicas: 1
  serviceName: server
  # So that a pod which never became ready is still replaced by a corrected one.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: recall-server
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recall-server
    spec:
      # A clean stop ships everything to the replica.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
        fsGroup: 1000
        # Otherwise each start opens the private files to the group, and Recall then refuses them.
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: server
          image: recall
          args:
            - serve
            - --host=0.0.0.0
            - --no-worker
            - --allow-host=server,server.recall,server.recall.svc,server.recall.svc.cluster.local,$(HOST)
            - --dashboard=https://$(HOST)
          env:
            - name: HOST
              valueFrom:
                configMapKeyRef:
                  name: recall
                  key: host
            # By name, so that a secret without them stops the pod, and none runs unreplicated.
            - name: RECALL_REPLICA
              valueFrom:
                secretKeyRef:
                  name: recall-server
                  key: RECALL_REPLICA
            - name: RECALL_REPLICA_KEY
              valueFrom:
                secretKeyRef:
                  name: recall-server
                  key: RECALL_REPLICA_KEY
          # The bucket's credentials.
          envFrom:
            - secretRef:
                name: recall-server
          ports:
            - name: http
              containerPort: 7411
          # On an empty disk it restores before it listens. This allows half an hour.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          # The answer stays 200 while the bucket is away, so that no outage of it stops the server.
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    # A block device. SQLite is not safe on NFS or any other shared file system.
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
