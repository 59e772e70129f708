package workloads_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestTheNamesOfStages(t *testing.T) {
	const drive = `drive: {http: "http://localhost:{{port}}"}`
	for text, want := range map[string]string{
		`{command: [x]}`:                 "[run run.output] run>run-application; fixed: [] []",
		`{command: [x], group: billing}`: "[run run.output] run>billing; fixed: [] [billing]",
		`{command: [x], input: in}`:      "[in in.output] in>in-application; fixed: [in in.output] [in-application]",

		`[{name: a, command: [x], output: mid}, {name: b, command: [x]}]`: "[run mid run.b] run>run-a mid>run-b; " +
			"fixed: [mid] []",
		`[{name: a, command: [x], ` + drive + `}, {name: b, command: [x]}]`: "[run run.a run.b] run>run-b; " +
			"fixed: [] []",
	} {
		workload := load(t, "application: "+text).Workload
		topics := workload.Topics("run")
		got := fmt.Sprint(topics)
		for _, g := range workload.Header(topics[0]).Groups {
			got += fmt.Sprintf(" %s>%s", g.Effect.Input, g.Effect.Group)
		}
		fixedTopics, fixedGroups := workload.FixedNames()
		if got += fmt.Sprint("; fixed: ", fixedTopics, " ", fixedGroups); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMistakesInAnApplication(t *testing.T) {
	const (
		first  = "[{name: a, command: [x]}, "
		driven = `{command: [x], drive: {http: "http://localhost:1"}}`
	)
	for text, want := range map[string]string{
		`[]`:                           "application: has 0 items",
		`{command: [x], input: "a b"}`: "application.input: this cannot name a topic",
		`{command: [x], output: __consumer_offsets}`:      "application.output: this cannot name a topic",
		`{command: [x], input: a, output: a}`:             "application.output: this stage or an earlier one",
		`{command: [x], before: [y, "{{port}}"]}`:         "application.before: {{port}} is not filled in here",
		`{command: [x, "{{receiver}}"]}`:                  "application.command: {{receiver}} serves the paths",
		`{command: [x], drive: {http: "localhost:80"}}`:   "application.drive.http: this is not a URL",
		`{command: [x], effects: [{topic: "{{input}}"}]}`: "application.effects",

		first + `{command: [x]}]`:                        "application.1.name: each of several stages needs one",
		first + `{name: a, command: [x]}]`:               "application.1.name: an earlier stage has it too",
		first + `{name: b, command: [x], input: other}]`: "application.1.input: no earlier stage has its effects",
		first + `{name: b, command: [x], record: "{}"}]`: "application.1.record: only the first stage",

		driven + "\nproducers: {config: {acks: 1, enable.idempotence: false}}": "has settings of its own",
		driven + "\nfaults: [{kind: crash-consumer}]":                          "use crash-producer",

		first + "{name: b, command: [x]}]\nfaults: [{kind: freeze-consumer, group: c}]": "write one of a, b",
		"null\nfaults: [{kind: crash-consumer, aim: after-commit}]":                     "aim is for an application",
	} {
		_, err := scenarios.Parse("own.yaml", []byte("claim: {order: key}\napplication: "+text), scenarios.Options{})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func TestAllThatAStageRunsOrReachesIsListedAndHasNoSecret(t *testing.T) {
	s := load(t, `
application:
  - {name: a, command: [gateway], drive: {http: "http://me:hunter2hunter2@localhost:1/orders"}}
  - name: b
    command: [biller]
    before: [up, --password, hunter3hunter3]
    after: [down]
    effects: [{sql: select 1, database: "sqlite:x.db"}, {command: [dump]}]`)
	var firstWords []string
	for _, program := range s.Workload.Programs() {
		firstWords = append(firstWords, program.Command[0][:2])
	}
	if want := []string{"ga", "ht", "bi", "up", "do", "du", "sq"}; !slices.Equal(firstWords, want) {
		t.Errorf("the programs begin with %q, want %q", firstWords, want)
	}
	if strings.Contains(string(s.Source), "hunter") {
		t.Errorf("the stored scenario has a secret:\n%s", s.Source)
	}
	edited, err := s.Edit(func(*scenarios.Scenario) {})
	if err != nil || !reflect.DeepEqual(edited.Workload, s.Workload) {
		t.Errorf("written anew, it is %+v (%v)", edited, err)
	}
}

// The scenario is the one in the manual of the first release.
func TestAnApplicationOfTheFirstReleaseMeansWhatItMeant(t *testing.T) {
	workload := load(t, `
application:
  command: [java, -jar, enricher.jar]
  env: {KAFKA_BROKERS: "{{bootstrap}}", ORDERS_TOPIC: "{{input}}", ENRICHED_TOPIC: "{{output}}", G: "{{group}}"}
  record: '{"id": "order-{{id}}", "account": "{{key}}", "cents": {{amount}}}'
  id-path: $.order.id
faults:
  - {kind: crash-consumer, every: 3s}
  - {kind: freeze-consumer, for: 10s}
  - {kind: kill, target: leader}`).Workload
	h := workload.Header("run")
	g := h.Groups[0]
	got := fmt.Sprint(len(h.Groups), g.Topics, []string{g.Name, g.Output, g.Scope, g.Effect.When, g.Effect.State},
		h.Settings["application"], workload.Application[0].QuietPeriod, workload.Application[0].StartTimeout)
	if want := "1 [run] [run-application run.output application  ] map[count:2 program:java] 10s 1m0s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if programs := workload.Programs(); len(programs) != 1 || programs[0].Role != "the application" {
		t.Errorf("the programs are %+v", programs)
	}
}
