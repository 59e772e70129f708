# The right answer for each file of cases/, on a topic with min.insync.replicas=2. The tests of this package check the
# model against it, and those of the command check whole audits.
#
# role     The file's only role. The other then has its safe-ROLE.properties.
# refused  Words of the error, for a file with which the client would not start.
# open     The anomalies that the settings leave open. A patch must close them.
# shows    Words of the report.
- file: cloud-librdkafka.properties
  open: [write-reorder, key-reorder, lost-delivery]
  shows: [client       librdkafka@]
- file: name-in-another-case.properties
  role: producer
  open: [write-reorder, key-reorder]
  shows: [warning, "name-in-another-case.properties:3: Enable.Idempotence", "acks=all, enable.idempotence=false"]
- file: empty.properties
  role: producer
  client: java@3.0.0
  open: [write-reorder, key-reorder]
- file: spring-isolation.properties
  shows: [warning, "spring.kafka.properties.isolation.level: it has no effect", read_uncommitted]
- file: cloud-stream.yml
  ignore: spring.cloud.stream.bindings.orders-out-0.destination
  open: [lost-write]
  shows: [Spring Cloud Stream, required-acks=0]
- file: connect-worker.properties
  shows: [Kafka Connect]
- file: new-protocol-with-session.properties
  role: consumer
  refused: [session.timeout.ms, would not start]
- file: short-delivery-timeout.properties
  role: producer
  refused: [delivery.timeout.ms, would not start]
- file: removed-partitioner.properties
  role: producer
  refused: [partitioner.class, would not start]
- file: spring-manual-ack-auto-commit.yml
  refused: [ack-mode, would not start]
- file: acks-1-ten-in-flight.properties
  role: producer
  refused: [max.in.flight.requests.per.connection, would not start]
- file: librdkafka-numeric-boolean.properties
  role: producer
  shows: [client       librdkafka@, enable.idempotence=true]
- file: spring-relaxed-enum.yml
  shows: [isolation-level=read_committed]
- file: spring-stray-key.yml
  shows: [enable-auto-commit=false]
- file: quarkus.properties
  open: [lost-write, write-reorder, key-reorder, lost-delivery]
  shows: [Quarkus, failure-strategy=ignore]
- file: micronaut.yml
  shows: [Micronaut, kafka.producers.default.acks=all]
- file: spring-streams-beside.properties
  shows: [Spring Boot, spring.kafka.producer.acks=all]
