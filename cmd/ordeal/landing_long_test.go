//go:build long

package main

import "testing"

// For some seconds after its start, the broker is still named as the leader, and has no client.
func TestAFaultOnClientsWaitsForABrokerThatServes(t *testing.T) {
	daemon(t)
	expect(t, 0, "cut-clients landed", onDocker(t, "run", scenario(t, `
claim: {order: key}
duration: 3s
faults:
  - {kind: kill, target: leader, at: 500ms, for: 10ms}
  - {kind: cut-clients, target: leader, at: 1s, for: 200ms}`))...)
}
