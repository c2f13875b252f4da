datasets:
  - {name: Spend overview, kind: dashboard, owner: finance}
processes:
  - name: refresh dashboard
    inputs: [dw.s.spend@wh]
    outputs: [Spend overview]
