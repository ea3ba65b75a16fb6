# The demo's job. Edit it, then: tablelaw run -c tablelaw-demo/tablelaw.yml
store: sqlite:///../tablelaw.sqlite
sources:
  demo: {url: shop.duckdb}
jobs:
  demo:
    source: demo
    evidence: values                        # the data is made up, so cell values may be stored
    tables:
      - name: customers
        where: "joined_on <= {run_date}"
        rules:
          - {determinant: [zip], dependent: city}
          - {unique: [email]}
      - name: order_lines
        key: [order_id, line_no]
        where: "ordered_on <= {run_date}"
        normalize: {max_error: 0.01}
      - name: ledger
        key: [entry_id]
        where: "booked_on <= {run_date}"
        rules:
          - {unique: [invoice_no]}
        audits:
          - {name: costs, determinant: [total_cost], same: [currency], tolerance: 0.01}
      - name: payments
        key: [payment_id]
        where: "paid_on < {run_date}"
        ledger: {amount: total, date: paid_on, party: vendor, document: invoice_no}
      - name: credit_requests
        key: [request_id]
        decisions:
          - {decision: approved, tree: true}
