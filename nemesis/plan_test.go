package nemesis

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
)

func TestASeedFixesThePlan(t *testing.T) {
	faults := []Fault{{Kind: "kill", Every: 5 * second}, {Kind: "mix"}}
	plan := func(seed int64) Plan {
		p, err := NewPlan(faults, defaultSetup, docker, seed)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	if !reflect.DeepEqual(plan(7), plan(7)) || reflect.DeepEqual(plan(7), plan(8)) {
		t.Error("one seed must give one plan, and another seed another")
	}
	times := plan(7).Faults[0].Times
	if len(times) < 10 || len(times) > 15 || !slices.IsSorted(times) || times[len(times)-1] >= defaultSetup.Duration {
		t.Errorf("every 5 s of 60 gives %v", times)
	}
}

func TestWhatAHostCannotDo(t *testing.T) {
	zk := clusters.Host{Kind: clusters.Docker, Kafka: "3.9.1"}
	for _, test := range []struct {
		host  clusters.Host
		fault Fault
		want  string
	}{
		{embedded, Fault{Kind: "kill"}, ""},
		{embedded, Fault{Kind: "isolate"}, "needs real Kafka"},
		{embedded, Fault{Kind: "kill", Target: controller}, "needs real Kafka"},
		{embedded, Fault{Kind: "delay", Action: delay{Between: "nodes"}}, "needs real Kafka"},
		{embedded, Fault{Kind: "mix", Action: mix{Kinds: []string{"kill", "pause"}}}, "needs real Kafka"},
		{external, Fault{Kind: "drop-ack"}, ""},
		{external, Fault{Kind: "kill"}, "not done to an external cluster"},
		{external, Fault{Kind: "reassign"}, "not done to an external cluster"},
		{docker, Fault{Kind: "wipe-disk", Target: controller}, "only be aimed at brokers"},
		{zk, Fault{Kind: "wipe-disk", Target: controller}, ""},
		{docker, Fault{Kind: "kill", Target: zooKeeper}, "no ZooKeeper"},
		{docker, Fault{Kind: "rolling-restart", Action: rollingRestart{Kafka: "4.0"}}, "cannot read the metadata"},
		{zk, Fault{Kind: "rolling-restart", Action: rollingRestart{Kafka: "4.0"}}, "ZooKeeper cannot"},
	} {
		_, err := NewPlan([]Fault{test.fault}, defaultSetup, test.host, 1)
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v on %v: %v, want %q", test.fault, test.host, err, test.want)
		}
		test.fault.Optional = true
		plan, err := NewPlan([]Fault{test.fault}, defaultSetup, test.host, 1)
		if err != nil || (plan.Faults[0].LeftOut == "") != (test.want == "") {
			t.Errorf("%+v on %v: %+v, %v", test.fault, test.host, plan, err)
		}
	}
}

func TestAMixLosesNoDiskThatHoldsTheOnlyCopy(t *testing.T) {
	twoReplicas := defaultSetup
	twoReplicas.Topic.Replicas = 2
	for setup, want := range map[*Setup]bool{&defaultSetup: true, &twoReplicas: false} {
		plan, _ := NewPlan([]Fault{{Kind: "mix"}}, *setup, docker, 1)
		got := slices.ContainsFunc(plan.Faults[0].Mix, func(f Fault) bool { return f.Kind == "wipe-disk" })
		if got != want {
			t.Errorf("with %+v, wipe-disk is drawn: %v", setup.Topic, got)
		}
	}
}

func TestWhichLinksAreCut(t *testing.T) {
	for want, fault := range map[string]Fault{
		"map[1:[2 101] 2:[1] 101:[1]]": {Kind: "isolate"},
		"map[1:[2] 2:[1]]":             {Kind: "isolate", Action: isolate{From: "brokers"}},
		"map[1:[101] 101:[1]]":         {Kind: "isolate", Action: isolate{From: "controllers"}},
		"map[1:[2 101]]":               {Kind: "split", Action: split{Shape: "one-way"}},
		"map[1:[2] 2:[1]] ":            {Kind: "split", Action: split{Shape: "bridge"}},
	} {
		n := network{targets: []int32{1}, brokers: []int32{1, 2}, controllers: []int32{101}}
		n.rng = rand.New(rand.NewPCG(1, 1))
		action := fault.withDefaults().Action.(interface{ links(network) linkSet })
		if got := fmt.Sprint(action.links(n)); got != strings.TrimSpace(want) {
			t.Errorf("%+v cuts %s, want %s", fault, got, want)
		}
	}
}

func TestTheLimitOnFirings(t *testing.T) {
	long := defaultSetup
	long.Duration = 5000 * second
	faults := slices.Repeat([]Fault{{Kind: "drop-ack", Every: second / 10}}, 2)
	plan, err := NewPlan(faults, long, embedded, 1)
	if err := errors.Join(err, Validate(faults, long)); err != nil {
		t.Fatal(err)
	}
	due := len(plan.Faults[0].Times) + len(plan.Faults[1].Times)
	if due < maxFirings*0.99 || due > maxFirings*1.01 {
		t.Errorf("a plan at the limit has %d firings", due)
	}
	for _, more := range []Fault{{Kind: "kill"}, {Kind: "mix"}} {
		if err := Validate(append(faults, more), long); !strings.Contains(fmt.Sprint(err), "the limit is 100000") {
			t.Errorf("with a %s more: %v", more.Kind, err)
		}
	}
}
