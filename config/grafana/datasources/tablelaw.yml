apiVersion: 1
datasources:
  - name: tablelaw
    uid: tablelaw
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: tablelaw_reader
    isDefault: true
    jsonData: {database: tablelaw, sslmode: disable, postgresVersion: 1500}
    secureJsonData:
      # Without braces, Grafana leaves a $ within the password alone.
      password: $READER_PASSWORD
