# Kafka Connect's file sink archives orders whose transaction was aborted, since a worker reads uncommitted records by
# default. With --fixed, it reads committed ones.
name: connect
claim: {delivery: at-least-once, order: none}
duration: 12s
producers: {rate: 100, transactions: {records: 10, abort-percent: 20}}
application:
  command:
    - java
    - -XX:TieredStopAtLevel=1
    - -cp
    - examples/connect/target/dependency/*
    - org.apache.kafka.connect.cli.ConnectStandalone
    - examples/connect/worker.properties
    - examples/connect/sink.properties
  count: 1
  env: {KAFKA_BROKERS: "{{bootstrap}}", REST_PORT: "{{port}}", ISOLATION_LEVEL: read_uncommitted}
  input: orders
  group: connect-archive
  before: [cp, /dev/null, examples/connect/target/orders.jsonl]
  patience: 3s
  effects:
    - {command: [cat, examples/connect/target/orders.jsonl], id: output.id, check: output.amount == input.amount}
faults:
  - {kind: kill, target: leader, at: 1s, for: 2s}
  - {kind: crash-consumer, aim: after-commit, at: 5s}
expect: {anomalies: [aborted-read]}
fix:
  application: {env: {ISOLATION_LEVEL: read_committed}}
