# franz-go at a version of your choice. Without a version, the name means the built-in client.
version: v1.22.4
oldest: v1.7.0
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
  assignors: [range, round-robin, sticky, cooperative-sticky, consumer]
  supports: [output, transactional-commit, seek]
  auto-commit: processed
  lacks: [max.poll.interval.ms]
  limits:
    - {property: auto.commit.interval.ms, min: 100}

validation:
  idempotence-sets-acks: true

before:
  v1.22.0: # KIP-848 was a hidden beta, or absent
    build: {tags: [classic_protocol]}
    consumer: {assignors: [range, round-robin, sticky, cooperative-sticky]}
