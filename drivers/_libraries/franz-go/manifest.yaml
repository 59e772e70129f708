# franz-go at a version of your choice. Without a version, the name means the built-in client.
version: v1.22.4
build:
  go: github.com/twmb/franz-go
  output: driver
start: ["{{dir}}/driver"]

defaults:
  acks: all
  enable.idempotence: true
  retries: 2147483647
  max.in.flight.requests.per.connection: 1
  partitioner: murmur2
  isolation.level: read_uncommitted
  auto.offset.reset: earliest
  partition.assignment.strategy: cooperative-sticky

producer:
  partitioners: [murmur2, crc32, round-robin, sticky]
  limits:
    - {property: max.in.flight.requests.per.connection, min: 5, max: 5, when: enable.idempotence}

consumer:
  assignors: [range, round-robin, sticky, cooperative-sticky]
  auto-commit: processed
  lacks: [max.poll.interval.ms]
  limits:
    - {property: auto.commit.interval.ms, min: 100}

validation:
  idempotence-sets-acks: true
