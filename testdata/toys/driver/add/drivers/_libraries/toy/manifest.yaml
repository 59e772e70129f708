# A toy that only produces, with franz-go. A real driver also has a consumer, as _libraries/sarama has.
version: v1.22.4
build:
  go: github.com/twmb/franz-go
  output: driver
start: ["{{dir}}/driver"]

# There are no `defaults` here, so a run with `defaults: library` is inconclusive.
producer:
  partitioners: [murmur2]
  lacks: [transactional.id, compression.type, linger.ms, batch.size, request.timeout.ms, delivery.timeout.ms,
          retry.backoff.ms, metadata.max.age.ms]
  limits:
    - {property: max.in.flight.requests.per.connection, min: 5, max: 5, when: enable.idempotence}
