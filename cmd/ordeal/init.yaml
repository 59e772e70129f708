# Does the service keep its promise when things break? `ordeal schema` describes every key.
claim: {delivery: at-least-once, order: key} # exactly-once if no effect may happen twice; rows show no order
duration: 55s
producers: {rate: 100, keys: 10} # each record is {"id": "7", "key": "...", "seq": 3, "amount": 42}

application:
  command: [] # how to start it, such as [java, -jar, service.jar]
  # It is given ORDEAL_BOOTSTRAP, ORDEAL_INPUT, ORDEAL_OUTPUT and ORDEAL_GROUP. For other names:
  # env: {KAFKA_BROKERS: "{{bootstrap}}", CHARGES_URL: "{{receiver}}/charges"}
  # Each input is owed one record on {{output}} with its id, unless you say what the service does instead:
  # effects:
  #   - {topic: "{{output}}", id: output.id, when: input.amount > 0, check: output.cents == input.amount}
  #   - {sql: "select id, cents from payments", database: $DATABASE_URL, id: output.id}
  #   - {http: /charges, id: output.id}

faults:
  # Its own sends are slow, refused, and unanswered.
  - {kind: delay, request: Produce, latency: 500ms, at: 2s, for: 2s}
  - {kind: inject-error, request: Produce, at: 5s, for: 500ms}
  - {kind: drop-ack, request: Produce, at: 7s}
  # So are its calls. Without an http effect these are left out.
  - {kind: slow-receiver, at: 9s, for: 1s, optional: true}
  - {kind: fail-receiver, at: 11s, for: 1s, optional: true}
  - {kind: drop-answer, at: 13s, for: 1s, optional: true}
  # A broker dies.
  - {kind: kill, at: 15s, for: 3s, optional: true}
  # It crashes with work committed and not done, and then with work done and not committed.
  - {kind: crash-consumer, aim: after-commit, at: 22s}
  - {kind: crash-consumer, aim: before-commit, at: 31s}
  # It stalls until its partitions have moved, and carries on. It crashes in the middle of a record. It is deployed.
  - {kind: freeze-consumer, past-session: true, at: 38s, for: 5s}
  - {kind: crash-consumer, aim: mid-batch, at: 45s}
  - {kind: restart-consumers, at: 50s}
