package scenarios

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/nemesis"
)

func TestTheCatalogue(t *testing.T) {
	all, err := Catalogue()
	if err != nil {
		t.Fatal(err)
	}
	quick := map[string]int{}
	for _, s := range all {
		again, err := Load(strings.ToUpper(s.Name), Options{})
		if err != nil || again.Name != s.Name || s.Summary == "" {
			t.Errorf("%s: its file needs its name and an opening comment (%v)", s.Name, err)
		}
		if slices.Contains(s.Suites, "quick") {
			quick[s.Section]++
			quick[s.Expect.Verdict]++
			quick["all"]++
		}
		if s.HasFix != (s.Expect.Verdict == checker.Violation) {
			t.Errorf("%s: the unsafe scenarios, and only those, have a fix", s.Name)
		}
		fixed, err := Load(s.Name, Options{Fixed: s.HasFix})
		if err != nil || !reflect.DeepEqual(fixed.Claim, s.Claim) || !reflect.DeepEqual(fixed.Faults, s.Faults) {
			t.Errorf("%s: a fix must leave the claim and the faults alone (%v)", s.Name, err)
		}
		for _, duration := range []time.Duration{time.Second, time.Hour} {
			if _, err := Load(s.Name, Options{Duration: duration}); err != nil {
				t.Error(err)
			}
		}
	}
	if len(quick) != 6 || quick["all"] < 12 {
		t.Errorf("the quick suite needs twelve, safe and unsafe, from all sections: %v", quick)
	}
}

func parsed(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := Parse("f.yaml", []byte(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	s.Source = nil
	return s
}

// A file of version 1 must load for good, as people type and save it.
func TestVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/payments.yaml")
	if err != nil {
		t.Fatal(err)
	}
	clean := parsed(t, string(data))
	if clean.Name != "payments" || nemesis.MostPartitions(clean.Faults[2:3], clean.Topic) != 6 ||
		*clean.Faults[2].At != 10*time.Second || clean.Workload.Consumers[0].Count != 3 {
		t.Errorf("%+v", clean)
	}
	for _, change := range [][2]string{
		{"acks: all", "acks: -1"}, {"acks: all", `acks: "all"`}, {"acks: all", "acks: ALL"},
		{"true", `"true"`}, {"true", "True"}, {"\n", "\r\n"}, {"\n", "\n\n"}, {"name:", "\ufeffname:"},
		{"kill", "Kill"}, {"replicas: 2", `replicas: "2"`}, {"20s", "20S"},
	} {
		got := parsed(t, strings.ReplaceAll(string(data), change[0], change[1]))
		if !reflect.DeepEqual(got, clean) {
			t.Errorf("%q changes the scenario", change[1])
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"producer: {}":                                             `did you mean "producers"`,
		"duration: soon":                                           "duration",
		"duration: 25h":                                            "24h",
		"topic: {replicas: 4}":                                     "as many brokers",
		"topic: {partitions: 1001}":                                "1000",
		"producers: {keys: 1000001}":                               "1000000",
		"consumers: {count: 65}":                                   "64",
		"cluster: {kafka: 2.8}":                                    "known to work",
		"faults: [{kind: kil}]":                                    `did you mean "kill"`,
		"faults: [{kind: kill, to: 2}]":                            "means nothing to kill",
		"topic: {config: {min.insync.replica: 2}}":                 `"min.insync.replicas"`,
		"topic: {config: {cleanup.policy: compacted}}":             "must be delete, compact",
		"producers: {config: {buffer.memory: 1}}":                  "buffer.memory",
		"producers: {config: {acks: 1, enable.idempotence: true}}": "needs acks=all",
		"producers: {key-names: [a, b], key-weights: [1, 0]}":      "no records",
		"consumers: {commit: transactional}":                       "needs an output",
		"faults: [{kind: kill, at: 11s}]":                          "end of the load",
		"faults: [{kind: kill, target: leeder}]":                   `did you mean "leader"`,
		"faults: [{kind: kill, target: 9}]":                        "no node 9",
		"faults: [{kind: add-partitions, to: 2}]":                  "can only add",
		"faults: [{kind: poison}]":                                 "on-failure",
		"faults: [{kind: inject-error, error: OOPS}]":              "no error",
		"faults: [{kind: kill, target: transaction-coordinator}]":  "nothing uses transactions",
		"fix: {topic: {replicas: 9}}":                              "with the fix",
		"faults: [{kind: poison, target: leader}]":                 "means nothing to poison",
		"faults: [{kind: delay, latenzy: 1s}]":                     `did you mean "latency"`,
		"faults: [{kind: packet-loss, percent: 101}]":              "faults.0.percent: 101 is too large",
		"faults: [{kind: mix, kinds: [poison]}]":                   "faults.0.kinds.0: ",
		"faults: [{kind: kill, run: []}]":                          "means nothing to kill",
		"faults: [{kind: delay, request: x}]":                      "faults.0.request: ",
		"percent: 5":                                               "it belongs under faults",

		"faults: [{kind: add-partitions, at: 2s, to: 6}, " +
			"{kind: add-partitions, at: 1s, to: 9}]": "has 9 partitions by then",
	} {
		_, err := Parse("f.yaml", []byte("claim: {order: key}\n\n"+text+"\n"), Options{})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "f.yaml:3: ") || !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzScenario(f *testing.F) {
	all, _ := Catalogue()
	for _, s := range all {
		_, keys, _ := strings.Cut(string(s.Source), "\nname:")
		f.Add([]byte("name:" + keys))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("f.yaml", data, Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if len(s.Workload.Header("t").Groups) == 0 {
			t.Fatal("it has no group")
		}
	})
}

func TestAnUnknownKindIsNamedBeforeItsKeys(t *testing.T) {
	_, err := Parse("own.yaml", []byte("claim: {order: key}\nfaults: [{resets: 2, kind: no-such-kind}]"), Options{})
	if err == nil || !strings.Contains(err.Error(), "no-such-kind") {
		t.Error(err)
	}
}
