//go:build long

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker/causes"
)

const (
	callEffects = `
  env: {CHARGES_URL: "{{receiver}}/charges"}
  effects: [{http: /charges, id: output.id}]`
	sumEffects = `
  effects: [{topic: "{{output}}", state: sum, key: output.account, value: output.total}]`
	drivenByHTTP = `
  env: {PORT: "{{port}}"}
  drive: {http: "http://127.0.0.1:{{port}}/orders"}`
)

func TestTheStandardFaultsFindTheUsualMistakes(t *testing.T) {
	for habit, want := range map[string][]causes.Code{
		"mended":         nil,
		"commits-first":  {causes.CommitBeforeEffect},
		"does-not-wait":  {causes.SendNotAwaited},
		"pool":           {causes.ReorderedByWorkers},
		"keyed-pool":     nil,
		"calls":          {causes.CallRetried, causes.RepeatedBeforeCommit},
		"calls-with-key": nil,
	} {
		t.Run(habit, func(t *testing.T) {
			command := fmt.Sprintf("command: [%q, %s]", build(t, "cmd/ordeal/testdata/habits"), habit)
			text := firstScenario
			if strings.HasPrefix(habit, "calls") {
				command += callEffects
				text = strings.Replace(text, "at-least-once", "exactly-once", 1)
			}
			wantCause(t, scenario(t, strings.Replace(text, "command: []", command, 1)), want...)
		})
	}
}

func TestEachMistakeGetsItsCause(t *testing.T) {
	const crash = "kind: crash-consumer, aim: "
	for _, c := range []struct {
		habit, delivery, keys, fault string
		want                         []causes.Code
	}{
		{"commits-first", "at-least-once", "", crash + "after-commit", []causes.Code{causes.CommitBeforeEffect}},
		{"ignores-errors", "at-least-once", "", "kind: inject-error", []causes.Code{causes.CommitAfterFailedSend}},
		{"drops-at-shutdown", "at-least-once", "", "kind: restart-consumers", []causes.Code{causes.DroppedAtShutdown}},
		{"no-idempotence", "exactly-once", "", "kind: drop-ack", []causes.Code{causes.NoIdempotence}},
		{"calls", "exactly-once", callEffects, crash + "before-commit", []causes.Code{causes.RepeatedBeforeCommit}},
		{"sums-on-heap", "exactly-once", sumEffects, crash + "before-commit", []causes.Code{causes.StateLost}},
		{"gateway-answers-first", "at-least-once", drivenByHTTP, "kind: crash-producer",
			[]causes.Code{causes.AnswerBeforeAck}},
		{"gateway", "at-least-once", drivenByHTTP, "kind: crash-producer", nil},
	} {
		t.Run(c.habit, func(t *testing.T) {
			wantCause(t, scenario(t, fmt.Sprintf(`
claim: {delivery: %s, order: none}
duration: 3s
producers: {rate: 100, keys: 10}
faults: [{%s, at: 1s}]
application:
  command: [%q, %s]
  count: 1
  patience: 1s%s`, c.delivery, c.fault, build(t, "cmd/ordeal/testdata/habits"), c.habit, c.keys)), c.want...)
		})
	}
}
