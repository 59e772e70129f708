package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const shopLoad = "claim: {delivery: at-least-once, order: key}\nduration: 1s\nproducers: {rate: 200, keys: 8}\n"

// shopCase is a scenario in which SHOP stands for the program in testdata/shop, with its exit code and words.
type shopCase struct {
	text  string
	code  int
	words []string
}

// runShop runs cases side by side, since each mostly waits.
func runShop(t *testing.T, cases map[string]shopCase) {
	program := build(t, "cmd/ordeal/testdata/shop")
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := scenario(t, shopLoad+strings.ReplaceAll(c.text, "SHOP", program))
			o := expect(t, c.code, "", embedded(t, "run", file)...)
			said := strings.Join(strings.Fields(o.stdout+o.stderr), " ")
			for _, words := range c.words {
				if !strings.Contains(said, words) {
					t.Errorf("it does not say %q:\n%s%s", words, o.stdout, o.stderr)
				}
			}
		})
	}
}

func TestWhenAServiceIsDone(t *testing.T) {
	runShop(t, map[string]shopCase{
		"a filter that drops the sentinels": {text: `
application:
  command: [SHOP, -filter]
  patience: 1s
  effects: [{topic: "{{output}}", when: input.amount > 0}]`},
		"it mangles the sentinels": {`
application:
  command: [SHOP, -mangle, -lose, "20"]
  count: 1
  patience: 1s
  effects: [{topic: "{{output}}", id: output.id, when: input.id != 20}]`, 0, nil},
		"it commits first and writes after its patience": {text: `
application: {command: [SHOP, -late, 2s], patience: 1s, count: 1}`},
		"it never commits, and loses a record": {`
application: {command: [SHOP, -commit=false, -lose, "20"], patience: 1s, count: 1}`, 1, []string{"lost-delivery"}},
	})
}

func TestARollingDeploy(t *testing.T) {
	const deploy = "\nfaults: [{kind: restart-consumers, at: 200ms}]"
	runShop(t, map[string]shopCase{
		"a clean shutdown behind a shell": {
			`application: {command: [sh, -c, "SHOP; exit 0"], patience: 1s}` + deploy,
			0, []string{"restart-consumers landed", "application 2.1 ended"},
		},
		"a batch dropped at shutdown": {
			`application: {command: [SHOP, -shutdown, drop], patience: 1s}` + deploy, 1, []string{"lost-delivery"},
		},
		"SIGKILL after grace": {`
application: {command: [SHOP, -shutdown, ignore], patience: 1s, count: 1}
faults: [{kind: restart-consumers, at: 200ms, grace: 200ms}]`, 0, []string{"1.1 was killed 200ms after SIGTERM"}},
		"built-in consumers": {`
consumers: [{name: a}, {name: b}]
faults: [{kind: restart-consumers, group: b, at: 200ms}]`, 0, []string{"b consumer 1 shut down; b consumer 2 shut"}},
	})
}

func TestAFaultOnProduceWaitsForAServiceThatOwesRecords(t *testing.T) {
	runShop(t, map[string]shopCase{
		"its first send is late": {`
application:
  command: [SHOP, -late, 2s]
  count: 1
  patience: 1s
  effects: [{topic: "{{output}}"}]
faults: [{kind: drop-ack, request: Produce, at: 100ms}]`, 0, []string{"1 of them the application's"}},
		"the fault is shorter than its pauses": {`
application: {command: [SHOP, -late, 1s], count: 1, patience: 1s}
faults: [{kind: inject-error, request: Produce, at: 100ms, for: 1ms}]`, 0, []string{"inject-error landed"}},
	})
}

func TestAnAimedCrash(t *testing.T) {
	runShop(t, map[string]shopCase{
		"before the commit": {`
application: {command: [SHOP], patience: 1s}
faults: [{kind: crash-consumer, aim: before-commit}]`, 0, []string{"redelivery", "was held; its session was ended"}},
		"in a batch": {`
application: {command: [SHOP], patience: 1s}
faults: [{kind: crash-consumer, aim: mid-batch}]`, 0, []string{"in the middle of a batch"}},
		"after the commit": {`
application: {command: [SHOP, -late, 1ms], patience: 1s}
faults: [{kind: crash-consumer, aim: after-commit}]`, 1, []string{"lost-delivery"}},
	})
}

func TestADrivenService(t *testing.T) {
	const drive = `patience: 1s, drive: {http: "http://127.0.0.1:{{port}}/orders"}}`
	const crash = "\nfaults: [{kind: crash-producer}]"
	runShop(t, map[string]shopCase{
		"it answers after the acknowledgement": {
			"application: {command: [SHOP, -serve], " + drive + crash, 0, []string{"only the id of each record"},
		},
		"it answers before": {
			"application: {command: [SHOP, -serve, -late, 1ms], count: 1, " + drive + crash, 1, []string{"lost-write"},
		},
		"an outbox that is slower than its patience": {
			text: "application: {command: [SHOP, -serve, -late, 2500ms], count: 1, " + drive,
		},
	})
}

func TestALossIsLaidToItsStage(t *testing.T) {
	stages := func(first, second string) string {
		return "application:\n" +
			"  - {name: enrich, command: [SHOP, -txn" + first + "], count: 1, patience: 1s}\n" +
			"  - {name: bill, command: [SHOP" + second + "], count: 1, patience: 1s}\n"
	}
	const lose = `, -lose, "20"`
	runShop(t, map[string]shopCase{
		"none": {
			stages("", "") + "faults: [{kind: crash-consumer, group: bill, aim: before-commit}]",
			0, []string{"landed: bill 1.1 ended"},
		},
		"the first":  {stages(lose, ""), 1, []string{"lost-delivery", "enrich never"}},
		"the second": {stages("", lose), 1, []string{"lost-delivery", "bill never"}},
	})
}

func TestAfterRunsHoweverTheRunEnds(t *testing.T) {
	for name, c := range map[string]struct{ keys, words string }{
		"before fails":  {`before: [sh, -c, "echo no database; exit 3"], command: [sleep, "60"]`, "no database"},
		"no start":      {`command: [sleep, "60"], start-timeout: 1s`, "was not at work after 1s"},
		"an early exit": {`command: ["false"]`, "ended by itself"},
		"an interrupt":  {`command: [sh, -c, "touch DIR/interrupt; sleep 60"]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file := scenario(t, shopLoad+strings.ReplaceAll(
				"application: {input: orders, after: [touch, 'DIR/{{input}}'], "+c.keys+"}", "DIR", dir))
			exists := func(name string) bool {
				_, err := os.Stat(filepath.Join(dir, name))
				return err == nil
			}
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			go func() {
				wait.Until(ctx, time.Minute, func() bool { return exists("interrupt") })
				interrupt()
			}()
			o := invoke(ctx, embedded(t, "run", file)...)
			if o.code == 0 || !strings.Contains(o.stdout+o.stderr, c.words) || !exists("orders") {
				t.Errorf("after ran: %t; %+v", exists("orders"), o)
			}
		})
	}
}

func TestFixedNamesTouchNothingThatExists(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.SeedTopics(1, "payments", "totals-sums-changelog"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	client, _ := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
	defer client.Close()
	admin := kadm.NewClient(client)
	var offsets kadm.Offsets
	offsets.AddOffset("payments", 0, 0, -1)
	if err := admin.CommitAllOffsets(t.Context(), "orders-audit", offsets); err != nil {
		t.Fatal(err)
	}
	program := build(t, "cmd/ordeal/testdata/shop")
	run := func(code int, words, names string) {
		file := scenario(t, shopLoad+"application: {command: ["+program+"], count: 1, patience: 1s, "+names+"}")
		expect(t, code, words, external(t, fake, "run", file)...)
	}
	run(4, `topic "payments" exists`, "output: payments")
	run(4, `group "orders-audit" exists`, "group: orders-audit")
	run(4, `topic "totals-sums-changelog" exists`, "group: totals")
	run(0, "PASS", "input: orders, output: billed, group: billing")

	topics, _ := admin.ListTopics(t.Context())
	groups, _ := admin.ListGroups(t.Context())
	left := slices.Concat(topics.Names(), groups.Groups())
	if want := []string{"payments", "totals-sums-changelog", "orders-audit"}; !slices.Equal(left, want) {
		t.Errorf("the cluster has %q, want %q", left, want)
	}
}
