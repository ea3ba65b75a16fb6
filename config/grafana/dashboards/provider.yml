apiVersion: 1
providers:
  - name: tablelaw
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
