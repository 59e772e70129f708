package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestAServiceIsJudgedByItsEffects(t *testing.T) {
	const receiverFaults = "[{kind: fail-receiver, at: 100ms, for: 50ms}, {kind: drop-answer, at: 300ms, for: 50ms}, " +
		"{kind: slow-receiver, at: 500ms, for: 50ms, latency: 50ms}]"
	const crash = "[{kind: crash-consumer, at: 400ms}]"
	const total = `{topic: "{{output}}", state: sum, value: output}`
	program := build(t, "cmd/ordeal/testdata/billing")
	for name, c := range map[string]struct {
		job, effects, faults string
		code                 int
		shows                []string
	}{
		"amounts doubled": {
			"double", `{topic: "{{output}}", id: output.id, check: output.amount == input.amount}`, "[]",
			1, []string{"wrong-effect", "input     {", "effect    {"},
		},
		"balances on the heap": {"sum-on-heap", total, crash, 1, []string{"wrong-state", "the sum of its amounts"}},
		"an aggregate":         {"sum-on-heap", total, "[]", 0, []string{"each key's sum"}},
		"a filter and a dead-letter topic": {
			"sort", `{topic: "{{output}}", when: input.amount > 0}, {topic: orders.DLT, instead: true}`, "[]",
			0, []string{"filtered out", "landed here instead", "no value in topic"},
		},
		"a table, through a crash": {
			"book", `{sql: select * from payments, database: "sqlite:${DB}", id: output.id,
			  check: output.dollars * 100 == input.amount},
			 {sql: "select account, sum(dollars) as total from payments group by account", database: "sqlite:${DB}",
			  state: sum, key: output.account, value: output.total * 100}`, crash,
			0, []string{"their order is not known"},
		},
		"a call that is repeated": {"charge", "{http: /charges}", receiverFaults, 1, []string{"redelivery"}},
		"a call with a key":       {"charge-once", "{http: /charges}", receiverFaults, 0, []string{"dropped by"}},
		"a fault on Produce, which the service never sends": {
			"charge-once", "{http: /charges}", "[{kind: drop-ack, request: Produce}]", 0, []string{"landed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file := scenario(t, strings.NewReplacer(
				"JOB", program+", "+c.job, "FILE", filepath.Join(dir, "billing.db"),
				"EFFECTS", strings.ReplaceAll(c.effects, "\t", " "), "FAULTS", c.faults,
			).Replace("claim: {delivery: exactly-once, order: key}\nduration: 800ms\nproducers: {rate: 100, keys: 5}\n"+
				"application: {command: [JOB], count: 1, patience: 1s, env: {DB: 'FILE'}, effects: [EFFECTS]}\n"+
				"faults: FAULTS"))
			out := filepath.Join(dir, "run")
			expect(t, c.code, c.shows[0], "run", file, "--cluster", "embedded", "--out", out)
			for _, words := range c.shows {
				expect(t, c.code, words, "check", out)
			}
			if !strings.Contains(contents(t, filepath.Join(out, "report.html")), "<dt>Effects") {
				t.Error("the page does not list the effects")
			}
		})
	}
}

func TestTheRecordsOfADrivenServiceAreChecked(t *testing.T) {
	for habit, c := range map[string]struct {
		code  int
		words string
	}{"gateway": {0, "owed"}, "gateway-drops-the-sign": {1, "wrong-effect"}} {
		file := scenario(t, fmt.Sprintf(`
claim: {order: key}
duration: 500ms
producers: {rate: 100, keys: 5}
application:
  command: [%q, %s]
  count: 1
  patience: 1s
  env: {PORT: "{{port}}"}
  drive: {http: "http://127.0.0.1:{{port}}/orders"}
  effects: [{topic: "{{input}}", id: output.id, check: output.amount == input.amount}]`,
			build(t, "cmd/ordeal/testdata/habits"), habit))
		expect(t, c.code, c.words, embedded(t, "run", file)...)
	}
}

func TestAColumnThatTheQueryLacksIsNoPass(t *testing.T) {
	file := scenario(t, fmt.Sprintf(`
claim: {order: none}
duration: 300ms
application:
  command: [%q, book]
  env: {DB: %q}
  count: 1
  patience: 1s
  effects: [{sql: select * from payments, database: "sqlite:${DB}", id: output.id, check: output.cnts != 0}]`,
		build(t, "cmd/ordeal/testdata/billing"), filepath.Join(t.TempDir(), "billing.db")))
	expect(t, 4, "check names the column cnts", embedded(t, "run", file)...)
}

func TestAMistakeInAnEffectHasItsLine(t *testing.T) {
	for entry, words := range map[string]string{
		"topic: a\n      when: input.amount >":        ":6: application.effects.0.when: unexpected token",
		"topic: a\n      check: inptu.amount > 0":     ":6: application.effects.0.check: unknown name inptu",
		"topic: a\n      check: 1 == input.cents":     ":6: application.effects.0.check: input has no field cents",
		"{sql: select id, cents from t}":              "put that value in quotes",
		"topic: a\n      http: /charges":              ":6: application.effects.0.http: an effect has one source",
		"topic: a\n      state: sum\n      value: 1":  ":6: application.effects.0.state: under at-least-once",
		"sql: select 1\n      database: oracle://x/y": ":6: application.effects.0.database: it is not the URL",
	} {
		file := scenario(t, "claim: {order: key}\napplication:\n  command: [service]\n  effects:\n    - "+entry)
		expect(t, 2, words, embedded(t, "run", file)...)
	}
}
