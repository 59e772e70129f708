# A program whose effects are the lines of a file. Run this from the top of the clone.
name: toy-effects
claim: {delivery: at-least-once, order: none}
duration: 500ms
application:
  command: [go, run, ./testdata/toys/effects/program]
  count: 1
  patience: 1s
  effects:
    - file: "{{output}}.jsonl"
