# The center and two workers of the example owner. The four secrets come from
# .env; docs/deploying.md shows how to make it.
name: taskcenter

x-settings: &settings
  TASKS_DATABASE_URL: postgres://tasks:${POSTGRES_PASSWORD:?see docs/deploying.md}@postgres:5432/tasks?sslmode=disable
  TASKS_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/deploying.md}@redis:6379/0
  TASKS_BLOB_URL: s3://tasks?endpoint=http://minio:9000
  TASKS_JWT_SECRET: ${TASKS_JWT_SECRET:?see docs/deploying.md}
  AWS_ACCESS_KEY_ID: tasks
  AWS_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?see docs/deploying.md}

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 12

x-service: &service
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    minio: {condition: service_healthy}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A worker commits its batch and hands its tasks back.
  stop_grace_period: 30s

services:
  center:
    <<: *service
    build: {context: ., target: taskcenter}
    environment: *settings
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]

  budget:
    <<: *service
    build: {context: ., target: budget}
    deploy: {replicas: 2}
    environment:
      <<: *settings
      TASKS_WORKER_METRICS_LISTEN: 0.0.0.0:9090
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/healthz"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tasks
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deploying.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, which the image's first-run server does not listen on.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, tasks]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?see docs/deploying.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deploying.md}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, dbsize]

  # MinIO's last community image. For production, choose a maintained S3 store.
  minio:
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: tasks
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?see docs/deploying.md}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["minio:/data"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:9000/minio/health/ready"]

volumes:
  postgres:
  redis:
  minio:
