# The configuration that docker-compose.yml gives the scheduler. Add your rules and audits here.
store: "postgresql://tablelaw:${POSTGRES_PASSWORD}@postgres/tablelaw"

sources:
  database: {url: "${SOURCE_URL}"}

jobs:
  nightly:
    source: database
    schedule: "30 2 * * *"
    tables: ["*"]

# Every address of the container; compose publishes the port on the host's loopback alone.
monitoring: {host: 0.0.0.0, port: 9464}
