# A sum in Kafka Streams counts some amounts twice after a crash. With --fixed, exactly_once_v2 keeps it right.
name: totals
claim: {delivery: exactly-once, order: none}
duration: 12s
producers: {rate: 100, keys: 10}
application:
  command:
    - java
    - -XX:TieredStopAtLevel=1
    - -cp
    - examples/totals/target/classes:examples/totals/target/dependency/*
    - example.Totals
  env:
    KAFKA_BROKERS: "{{bootstrap}}"
    STATE_DIR: examples/totals/target/state/{{instance}}
    PROCESSING_GUARANTEE: at_least_once
  input: amounts
  group: totals
  record: "{{amount}}"
  before: [rm, -rf, examples/totals/target/state]
  restart: true # Streams exits if a failover outlasts its transaction time-out of 10 s
  patience: 3s
  effects:
    - {topic: totals, state: sum, value: output}
faults:
  - {kind: crash-consumer, aim: before-commit, at: 3s}
  - {kind: kill, target: leader, at: 7s, for: 2s}
expect: {anomalies: [wrong-state]}
fix:
  application: {env: {PROCESSING_GUARANTEE: exactly_once_v2}}
