# Spring Boot with PostgreSQL books a payment twice after a crash. With --fixed, a unique index makes it book once.
name: payments
claim: {delivery: exactly-once, order: none}
duration: 12s
producers: {rate: 100}
application:
  command:
    - java
    - -XX:TieredStopAtLevel=1
    - -cp
    - examples/payments/target/classes:examples/payments/target/dependency/*
    - example.Payments
  env: {SPRING_KAFKA_BOOTSTRAP_SERVERS: "{{bootstrap}}"}
  input: payments
  group: bookkeeping
  record: '{"id": {{id}}, "account": "{{key}}", "cents": {{amount}}}'
  before: [psql, -f, examples/payments/schema.sql]
  patience: 3s
  effects:
    - sql: select payment, cents from bookings
      database: postgres:// # the server and the login are in PGHOST, PGUSER and the like
      id: output.payment
      check: output.cents == input.amount
faults:
  - {kind: crash-consumer, aim: before-commit, at: 2s}
  - {kind: kill, target: leader, at: 6s, for: 2s}
expect: {anomalies: [redelivery]}
fix:
  application:
    env: {FIXED: "true"}
    before: [psql, -f, examples/payments/schema.sql, -c, create unique index on bookings (payment)]
