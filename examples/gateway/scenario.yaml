# An HTTP gateway that answers before Kafka has acknowledged loses orders in a crash. With --fixed, it answers after.
name: gateway
claim: {delivery: at-least-once, order: key}
duration: 8s
producers: {rate: 200}
application:
  command: [bin/gateway, -listen, "127.0.0.1:{{port}}", -brokers, "{{bootstrap}}", -topic, "{{input}}"]
  drive: {http: "http://127.0.0.1:{{port}}/orders"}
  record: '{"id": "order-{{id}}", "account": "{{key}}", "cents": {{amount}}}'
  patience: 3s
faults:
  - {kind: crash-producer, at: 1s}
  - {kind: kill, target: leader, at: 3s, for: 2s}
expect: {anomalies: [lost-write]}
fix:
  application:
    command: [bin/gateway, -listen, "127.0.0.1:{{port}}", -brokers, "{{bootstrap}}", -topic, "{{input}}", -fixed]
