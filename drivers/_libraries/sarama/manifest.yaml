# sarama's AsyncProducer and ConsumerGroup.
version: v1.62.0
oldest: v1.37.0
build:
  go: github.com/IBM/sarama
  output: driver
start: ["{{dir}}/driver"]

defaults:
  acks: 1
  enable.idempotence: false
  retries: 3
  max.in.flight.requests.per.connection: 5
  partitioner: fnv1a
  isolation.level: read_uncommitted
  auto.offset.reset: latest
  partition.assignment.strategy: range

producer:
  partitioners: [murmur2, crc32, fnv1a, round-robin]
  one-batch-per-partition: true
  lacks: [delivery.timeout.ms]
  limits:
    - {property: retries, max: 10000} # sarama allocates memory for each retry that it may make
    - {property: max.in.flight.requests.per.connection, max: 1, when: enable.idempotence}

consumer:
  assignors: [range, round-robin, sticky, cooperative-sticky]
  auto-commit: processed
  supports: [output, transactional-commit] # a claim cannot seek
  lacks: [max.poll.interval.ms, fetch.max.bytes, request.timeout.ms]

validation:
  idempotence-needs-one-in-flight: true

before:
  v1.61.0:
    build: {tags: [no_cooperative]}
    consumer: {assignors: [range, round-robin, sticky]}
  # A transaction could not name the group's generation, so it could not fence a partition's former owner.
  v1.50.2:
    build: {tags: [no_cooperative, no_group_metadata]}
    consumer: {supports: [output]}
  v1.48.0:
    producer: {one-batch-per-partition: false}
  v1.40.0:
    build: {go: github.com/Shopify/sarama}
