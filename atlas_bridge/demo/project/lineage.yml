# What no log shows.
datasets:
  - name: Demo revenue overview
    kind: dashboard
    owner: maria
processes:
  - name: refresh dashboard
    inputs: [finance.monthly_revenue@demo-lake]
    outputs: [Demo revenue overview]
    columns:
      - {source: revenue, target: revenue, kind: identity}
