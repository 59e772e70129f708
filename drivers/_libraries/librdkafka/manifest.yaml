# librdkafka, through confluent-kafka for Python.
aliases: [confluent-kafka]
version: 2.16.2
oldest: 1.9.0 # the first with a wheel for Python 3.10; a newer Python needs a later one
reports-other-version: true # the package may bundle a librdkafka with another number
build:
  commands:
    - [python3, -m, pip, install, --quiet, "--only-binary=:all:", --target, "{{dir}}", "confluent-kafka=={{version}}"]
  output: driver.py
start: [python3, "{{dir}}/driver.py"]
inspector: [python3, "{{dir}}/inspector.py"]

defaults:
  acks: all
  enable.idempotence: false
  retries: 2147483647
  max.in.flight.requests.per.connection: 1000000
  partitioner: crc32
  isolation.level: read_committed
  auto.offset.reset: latest
  partition.assignment.strategy: range

producer:
  partitioners: [murmur2, crc32, fnv1a, sticky]
  soft-batch-size: true
  reorders-retries: true
  limits:
    - {property: request.timeout.ms, max: 300000}
    - {property: request.timeout.ms, max: transaction.timeout.ms, when: transactional.id}
    - {property: delivery.timeout.ms, max: transaction.timeout.ms, when: transactional.id}

consumer:
  assignors: [range, round-robin, cooperative-sticky, consumer]
  auto-commit: polled
  supports: [output, transactional-commit, seek]
  limits:
    - {property: max.poll.interval.ms, min: session.timeout.ms}
    - {property: request.timeout.ms, max: 300000}
    - {property: fetch.max.bytes, min: 1000000}

validation:
  property-names: librdkafka
  idempotence-sets-acks: true
  idempotence-sets-in-flight: true

before:
  2.4.0:
    consumer: {assignors: [range, round-robin, cooperative-sticky]}
