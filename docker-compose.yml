# Put the settings in a file named .env beside this one: see docs/deployment.md.
x-tutor: &tutor
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    TUTOR_SECRET_KEY: ${TUTOR_SECRET_KEY:?Set it in .env to the output of openssl rand -hex 32}
    DATABASE_URL: postgres://tutor:${POSTGRES_PASSWORD:?Set it in .env to the output of openssl rand -hex 32}@postgres:5432/tutor
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - cache:/cache
  extra_hosts:
    - host.docker.internal:host-gateway  # for a model server on the host, such as Ollama
  ulimits:
    nofile: 65535
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *tutor
    command: [metacrit-tutor, serve, --host, 0.0.0.0, --port, "8000", --workers, "${WEB_PROCESSES:-2}"]
    ports:
      - "${WEB_ADDRESS:-127.0.0.1:8000}:8000"
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health/'); assert c.getresponse().status == 200"]
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *tutor
    command: [metacrit-tutor, worker, --alive-file, /tmp/alive]
    stop_grace_period: 40s  # more than TUTOR_SHUTDOWN_GRACE
    healthcheck:
      test: [CMD, python, -c, "import os, time; assert time.time() - os.path.getmtime('/tmp/alive') < 30"]
      interval: 10s
      timeout: 5s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tutor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env to the output of openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, tutor]
      interval: 5s
      timeout: 5s
      start_period: 30s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --port, "6379", --save, ""]  # it holds nothing that must last
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s
      timeout: 5s

volumes:
  cache:
  data:
  postgres:
