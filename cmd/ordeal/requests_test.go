package main

import (
	"fmt"
	"testing"
)

func TestAnErrorAfterTheWriteLeavesTheRecordInTheLog(t *testing.T) {
	t.Parallel()
	const retried = `
claim: {delivery: exactly-once, order: none}
duration: 1s
producers: {rate: 100, config: {enable.idempotence: false}}
consumers: {commit: in-sink, sink: ledger}
faults: [{kind: inject-error, at: 200ms, %s}]`
	for keys, duplicates := range map[string]bool{
		"error: REQUEST_TIMED_OUT":                           true,
		"error: NOT_LEADER_OR_FOLLOWER, timing: after-write": true,
		"error: NOT_LEADER_OR_FOLLOWER":                      false,
	} {
		o := invoke(t.Context(), embedded(t, "run", scenario(t, fmt.Sprintf(retried, keys)), "--json")...)
		if found := anomalyKinds(t, o); found["duplicate-write"] != duplicates {
			t.Errorf("%s gave %v", keys, found)
		}
	}
}

func TestAnAnswerThatNoBrokerGivesIsRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"error: DUPLICATE_SEQUENCE_NUMBER":                        "no broker answers Produce with DUPLICATE_SEQUENCE",
		"request: Heartbeat, error: COORDINATOR_LOAD_IN_PROGRESS": "use one of COORDINATOR_NOT_AVAILABLE",
		"error: REQUEST_TIMED_OUT, timing: before-write":          "only after the write",
		"error: NOT_ENOUGH_REPLICAS, timing: after-write":         "only with REQUEST_TIMED_OUT",
		"request: Fetch, timing: after-write":                     "no error after a write",
	} {
		file := scenario(t, "claim: {order: key}\nfaults: [{kind: inject-error, "+keys+"}]")
		expect(t, 2, want, embedded(t, "run", file)...)
	}
}

func TestAGroupSurvivesFaultsOnItsRareRequestsAndASlowLink(t *testing.T) {
	t.Parallel()
	expect(t, 0, "PASS", embedded(t, "run", scenario(t, `
claim: {delivery: at-least-once, order: key}
duration: 3s
producers: {rate: 200}
faults:
  - {kind: inject-error, request: Metadata, at: 0s}
  - {kind: inject-error, request: FindCoordinator, at: 0s}
  - {kind: inject-error, request: OffsetFetch, at: 0s}
  - {kind: scale-consumers, at: 500ms}
  - {kind: throttle, between: clients, rate: 5000, at: 1s, for: 1s}`))...)
}
