# The site, a worker and beat on one machine. The site has no TLS, so it listens on 127.0.0.1 only.
name: homegait

x-app: &app
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    DATABASE_URL: postgres://homegait:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/homegait
    REDIS_URL: redis://redis:6379/0
    # These three are passed on only if they are set.
    HOMEGAIT_EMAIL_URL:
    HOMEGAIT_EMAIL_FROM:
    HOMEGAIT_URL:
  volumes: [data:/data]
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  migrate:
    <<: *app
    command: homegait migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
  web:
    <<: *app
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *app
    command: celery --app clinic.celery worker
  beat:
    <<: *app
    command: celery --app clinic.celery beat
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: homegait
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=homegait]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  postgres:
