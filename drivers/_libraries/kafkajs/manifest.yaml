# KafkaJS, with one awaited send at a time and an eachBatch handler.
title: KafkaJS
version: 2.2.4
oldest: 2.0.0
build:
  commands:
    - [npm, install, --silent, --no-audit, --no-fund, --ignore-scripts, --prefix, "{{dir}}", "kafkajs@{{version}}"]
  output: node_modules/kafkajs/package.json
start: [node, "{{dir}}/driver.js"]

defaults:
  acks: all
  enable.idempotence: false
  retries: 5
  max.in.flight.requests.per.connection: 1 # the library has no limit, and an application that awaits each send has this
  partitioner: murmur2
  isolation.level: read_committed
  auto.offset.reset: latest
  partition.assignment.strategy: round-robin

codecs: [none, gzip] # each of the others needs a package of its own

producer:
  partitioners: [murmur2]
  lacks: [linger.ms, batch.size, delivery.timeout.ms]
  limits:
    - {property: max.in.flight.requests.per.connection, max: 1}

consumer:
  assignors: [round-robin]
  auto-commit: processed
  supports: [output, seek] # sendOffsets cannot name the group's generation, so it fences no former owner
  lacks: [group.instance.id, max.poll.interval.ms]

validation:
  idempotence-sets-acks: true
