# The store, the scheduler and a dashboard. docs/operations.md lists the variables to set in .env.
name: tablelaw

x-tablelaw: &tablelaw
  build: .
  environment:
    POSTGRES_PASSWORD: &postgres_password ${POSTGRES_PASSWORD:?choose a password for the store}
    SOURCE_URL: ${SOURCE_URL:?give the URL of the database to check}
  volumes:
    - ./config/compose.yml:/etc/tablelaw/tablelaw.yml:ro

services:
  postgres:
    image: &postgres_image postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tablelaw
      POSTGRES_PASSWORD: *postgres_password
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tablelaw]
      interval: 2s
      retries: 30

  migrate:
    <<: *tablelaw
    command: [migrate, -c, /etc/tablelaw/tablelaw.yml]
    depends_on:
      postgres: {condition: service_healthy}

  scheduler:
    <<: *tablelaw
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:${MONITORING_PORT:-9464}:9464
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:9464/healthz")
    depends_on:
      migrate: {condition: service_completed_successfully}

  reader-role:
    image: *postgres_image
    command: [psql, --host=postgres, --username=tablelaw, --file=/reader.sql]
    environment:
      PGPASSWORD: *postgres_password
      READER_PASSWORD: &reader_password ${READER_PASSWORD:?choose a password for reading the views}
    volumes:
      - ./config/reader.sql:/reader.sql:ro
    depends_on:
      migrate: {condition: service_completed_successfully}

  grafana:
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/tablelaw.json
      READER_PASSWORD: *reader_password
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    volumes:
      - ./config/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./config/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      reader-role: {condition: service_completed_successfully}

volumes:
  store:
  grafana:
