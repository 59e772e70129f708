# The program of scenario.yaml, which now drops one record. The run ends with a lost-delivery.
name: toy-effects-violation
claim: {delivery: at-least-once, order: none}
duration: 500ms
application:
  command: [go, run, ./testdata/toys/effects/program, -drop]
  count: 1
  patience: 1s
  effects:
    - file: "{{output}}.jsonl"
expect: {anomalies: [lost-delivery]}
