connections:
  wh: {dialect: snowflake}

sources:
  log: {connection: wh, location: logs}
  spool: {type: spark, location: spool}
  events: {type: openlineage, location: events}
  declared: {type: declared, location: lineage.yml}

rules:
  no-cycles: {type: no_cycles}
