# franz-go inside Ordeal's own process. It has no driver, so there is nothing to build or start.
aliases: [franz-go]

defaults:
  acks: all
  enable.idempotence: true
  retries: 2147483647
  max.in.flight.requests.per.connection: 1
  partitioner: murmur2
  isolation.level: read_uncommitted
  auto.offset.reset: earliest
  partition.assignment.strategy: cooperative-sticky

consumer:
  auto-commit: processed

validation:
  idempotence-sets-acks: true
