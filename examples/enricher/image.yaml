# A service that commits before its outputs are written loses them in a crash.
#
# Run `make example` first. --fixed runs the twin that flushes.
name: enricher-image
claim: {delivery: at-least-once, order: key}
duration: 12s
application:
  image: ordeal-example/enricher
  env: {KAFKA_BROKERS: "{{bootstrap}}", KAFKA_GROUP: "{{group}}", ORDERS_TOPIC: "{{input}}", ENRICHED_TOPIC: "{{output}}"}
  record: '{"id": "order-{{id}}", "account": "{{key}}", "cents": {{amount}}}'
  id-path: $.order.id
  patience: 3s
faults:
  - {kind: crash-consumer, at: 500ms, every: 3s}
  - {kind: kill, target: leader, at: 4s, for: 2s}
  - {kind: freeze-consumer, at: 8s, for: 3s}
expect: {anomalies: [lost-delivery]}
fix:
  application: {command: [-fixed]}
