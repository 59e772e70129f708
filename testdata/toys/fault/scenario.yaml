# The toy fault, alone with a key of its own, and drawn by a mix.
name: toy-fault
claim: {delivery: at-least-once, order: key}
duration: 1s
faults:
  - {kind: flap, at: 100ms, resets: 2}
  - {kind: mix, at: 700ms, kinds: [flap]}
