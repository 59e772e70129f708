# kafka-go's asynchronous Writer, and its Reader.
version: v0.4.51
oldest: v0.4.39
build:
  go: github.com/segmentio/kafka-go
  output: driver
start: ["{{dir}}/driver"]

defaults:
  acks: 0
  enable.idempotence: false
  retries: 9
  max.in.flight.requests.per.connection: 1
  partitioner: round-robin
  isolation.level: read_uncommitted
  auto.offset.reset: earliest
  partition.assignment.strategy: range

producer:
  partitioners: [murmur2, crc32, fnv1a, round-robin]
  lacks: [enable.idempotence, transactional.id, delivery.timeout.ms]
  limits:
    - {property: max.in.flight.requests.per.connection, max: 1}

consumer:
  assignors: [range, round-robin]
  auto-commit: on-poll
  supports: [output] # a Reader in a group cannot seek
  lacks: [group.instance.id, max.poll.interval.ms, fetch.max.bytes, request.timeout.ms, client.rack]
  limits:
    - {property: fetch.min.bytes, max: max.partition.fetch.bytes}

validation:
  idempotence-sets-acks: true
