# A server, Redis and two BullMQ workers. docs/deploy.md says what goes in .env and server.env.
name: recall

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-recall: &recall
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  tmpfs: [/tmp]

services:
  server:
    <<: *recall
    command:
      - serve
      - --host=0.0.0.0
      - --no-worker
      - --allow-host=server,${RECALL_HOST:-localhost}
      - --dashboard=https://${RECALL_HOST:-localhost}
    # The replica, its key and the bucket's credentials, which no other service gets.
    env_file:
      - path: server.env
        required: false
    # For a proxy on this machine: tokens must not cross a network without TLS.
    ports: ["127.0.0.1:7411:7411"]
    volumes: ["data:/data"]
    # A clean stop ships everything to the replica.
    stop_grace_period: 60s
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - 'fetch("http://127.0.0.1:7411/healthz").then(({ ok }) => process.exit(ok ? 0 : 1))'
      interval: 10s
      timeout: 5s
      # On an empty disk it restores before it listens.
      start_period: 30m

  redis:
    <<: *confined
    image: redis:8-alpine
    user: redis
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?Put it in .env, as docs/deploy.md shows}
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    networks: [queue]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  worker:
    <<: *recall
    command: [worker]
    environment:
      RECALL_URL: http://server:7411
      # Empty until the server has run once, and made one.
      RECALL_TOKEN: ${WORKER_TOKEN:-}
      RECALL_REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379
    networks: [default, queue]
    deploy:
      replicas: 2
    depends_on:
      server:
        condition: service_healthy
      redis:
        condition: service_healthy

networks:
  queue:
    internal: true

volumes:
  data:
