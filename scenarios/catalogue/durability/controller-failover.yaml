# The data path outlives the active controller.
#
# Assumption: losing the controller endangers the data.
# What happens: another of the three takes over, when the active one is killed and when it is
# isolated.
# Change: nothing.
name: controller-failover
claim: {delivery: at-least-once, order: key}
duration: 14s
cluster: {controllers: 3}
faults:
  - {kind: kill, target: controller, at: 1s, for: 3s}
  - {kind: isolate, target: controller, at: 9s, for: 4s}
expect: {verdict: pass}
