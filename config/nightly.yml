# yaml-language-server: $schema=tablelaw.schema.json
# A nightly job on Postgres and a weekly one on a file. docs/configuration.md has every setting.
store: "postgresql://tablelaw:${STORE_PASSWORD}@localhost/quality"
retention: 365d
alerts: {webhook: "${WEBHOOK_URL}"}
monitoring: {port: 9187}

sources:
  shop: {url: "postgresql://reader:${SHOP_PASSWORD}@localhost/shop"}
  prices: {url: prices.csv, delimiter: ";", encoding: cp1252}

jobs:
  nightly:
    source: shop
    schedule: "30 2 * * *"
    timezone: Europe/Berlin
    limits: {memory: 4GB, time_per_table: 30m}
    tables:
      - name: "public.*"
      - name: public.customers
        exclude: [notes]
        rules:
          - {determinant: [zip], dependent: city, nulls: ignore}
          - {unique: [email]}
      - name: public.ledger
        key: [entry_id]
        where: "booked_on >= {run_date} - 30"
        computed: {net: "total_cost - coalesce(vat, 0)"}
        discovery: {max_lhs: 2}
        audits:
          - name: costs
            determinant: [total_cost]
            dependent: [material_cost, vat]
            same: [currency]
            tolerance: 0.01
            tolerances: {vat: {absolute: 0.5}}
      - name: public.credit_requests
        decisions:
          - {decision: approved, conditions: [region, channel, size], tree: true}

  weekly:
    source: prices
    schedule: "0 6 * * 1"
    evidence: values
    discovery: {tolerance: 0.02}
