# The whole site on one machine. Its settings are in .env, beside this file: see docs/operation.md.
name: homegait

x-service: &service
  restart: unless-stopped
  logging: {driver: local} # which rotates
  security_opt: ["no-new-privileges:true"]

x-app: &app
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args: [TORCH_INDEX]
  environment:
    HOMEGAIT_URL: ${HOMEGAIT_URL:?give the site's https address in docker/.env}
    HOMEGAIT_SECRET_KEY: ${HOMEGAIT_SECRET_KEY:?set it in docker/.env}
    DATABASE_URL: postgres://homegait:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres:5432/homegait
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
    # The rest are passed on only if they are set.
    HOMEGAIT_HOSTS:
    HOMEGAIT_SCHEDULE:
    HOMEGAIT_IDLE_MINUTES:
    HOMEGAIT_API_RATE:
    HOMEGAIT_EMAIL_URL:
    HOMEGAIT_EMAIL_FROM:
    HOMEGAIT_OPERATOR_EMAIL:
    HOMEGAIT_METRICS_TOKEN:
    HOMEGAIT_S3_BUCKET:
    HOMEGAIT_S3_URL:
    HOMEGAIT_S3_ACCESS_KEY:
    HOMEGAIT_S3_SECRET_KEY:
    HOMEGAIT_S3_REGION:
  volumes: [data:/data]
  init: true
  cap_drop: [ALL]
  depends_on:
    prepare: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  # Nothing of ours starts unless the settings are safe and the tables are up to date.
  prepare:
    <<: *app
    command: [sh, -c, homegait check --deploy --fail-level=WARNING && homegait migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *app
    command: >-
      gunicorn clinic.wsgi --bind=0.0.0.0:8000 --worker-class=gthread --threads=8
      --workers=${WEB_PROCESSES:-2} --no-control-socket
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health/", timeout=10)
      start_period: 2m

  quick:
    <<: *app
    command: >-
      celery --app clinic.celery worker --queues=quick --hostname=quick@%h
      --concurrency=${QUICK_PROCESSES:-2}
    healthcheck: &ping
      test: [CMD-SHELL, 'celery -b "$$REDIS_URL" inspect ping -t 10 -d "quick@$$(hostname)"']
      interval: 1m
      start_period: 2m

  slow:
    <<: *app
    command: >-
      celery --app clinic.celery worker --queues=slow --hostname=slow@%h
      --concurrency=${SLOW_PROCESSES:-2}
    healthcheck:
      <<: *ping
      test: [CMD-SHELL, 'celery -b "$$REDIS_URL" inspect ping -t 10 -d "slow@$$(hostname)"']

  beat:
    <<: *app
    command: celery --app clinic.celery beat
    healthcheck: # it saves its schedule every three minutes
      test: [CMD-SHELL, 'find "$$HOMEGAIT_DATA"/beat-schedule* -mmin -10 | grep -q .']
      start_period: 2m

  proxy:
    <<: *service
    image: caddy:2.11
    command: caddy run --config /etc/caddy/Caddyfile
    environment:
      HOMEGAIT_URL: ${HOMEGAIT_URL}
      HOMEGAIT_TLS: ${HOMEGAIT_TLS:-internal}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, ./tls:/tls:ro, caddy:/data]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:2020/"]
      start_period: 1m

  postgres:
    <<: *service
    image: postgres:18
    # Statements, and the errors that they cause, quote health data. Our own logs name each error.
    command: >-
      postgres -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: homegait
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=homegait]
      start_period: 1m

  redis:
    <<: *service
    image: redis:8
    # It saves nothing, as the database knows what is left to do.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      start_period: 1m

volumes:
  caddy:
  data:
  postgres:
