package main

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

// neverPasses runs a scenario that leaves an anomaly open. It must hit that, or name it as a risk, and
// `check` of its folder must agree.
func neverPasses(t *testing.T, file, anomaly string) (result checker.Result, dir string) {
	t.Helper()
	args := embedded(t, "run", file, "--json")
	o := invoke(t.Context(), args...)
	result, dir = o.result(t), args[len(args)-1]
	hit := slices.ContainsFunc(result.Anomalies, func(a checker.Anomaly) bool {
		return a.Kind == anomaly && !a.Allowed
	})
	named := slices.ContainsFunc(result.Risks, func(r checker.Risk) bool { return r.Anomaly == anomaly })
	if hit == named || o.code != map[bool]int{true: 1, false: 3}[hit] {
		t.Errorf("%s: exit %d, with the anomalies %+v and the risks %+v", file, o.code, result.Anomalies, result.Risks)
	}
	if again := expect(t, o.code, "", "check", dir, "--json").result(t); !reflect.DeepEqual(again.Risks, result.Risks) {
		t.Errorf("%s: check finds the risks %+v", file, again.Risks)
	}
	return result, dir
}

func TestLuckIsNoPass(t *testing.T) {
	for name, anomaly := range map[string]string{
		"lucky-retries": "write-reorder", "lucky-round-robin": "key-reorder", "hash-changes": "key-reorder",
	} {
		neverPasses(t, "testdata/evidence/"+name+".yaml", anomaly)
	}
}

func TestARiskIsShownUntilTheClaimAllowsIt(t *testing.T) {
	_, dir := neverPasses(t, "testdata/evidence/acks-1-embedded.yaml", "lost-write")
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	for _, shown := range []string{expect(t, 3, "", "check", dir).stdout, string(page)} {
		for _, want := range []string{
			"acks=1", "before any follower has it", "allow: [lost-write]", "--cluster docker",
		} {
			if !strings.Contains(shown, want) {
				t.Errorf("%q is not in\n%s", want, shown)
			}
		}
	}
	expect(t, 0, "PASS", "check", dir, "--allow", "lost-write")
}

func TestARunWhoseFaultsWereAllLeftOutIsNoPass(t *testing.T) {
	args := embedded(t, "run", "testdata/evidence/all-faults-left-out.yaml")
	expect(t, 3, "every planned fault was left out", args...)
}

func TestTheHarnesssOwnRecordsAreNoEvidence(t *testing.T) {
	needTools(t, "mvn", "javac")
	args := embedded(t, "run", "testdata/evidence/every-send-refused.yaml", "--client", "java", "--json")
	counts := expect(t, 3, "no record of the workload was acknowledged", args...).result(t).Counts
	if counts.Acked+counts.Processed != 0 {
		t.Errorf("%+v", counts)
	}
}

func TestAFrozenMemberThatCommittedFirstBreaksKeyOrder(t *testing.T) {
	file := scenario(t, "claim: {delivery: at-most-once, order: key}\nduration: 1s\n"+
		"consumers: {commit: before-processing}\nfaults: [{kind: freeze-consumer}]")
	if result, dir := neverPasses(t, file, "key-reorder"); result.Verdict == checker.Violation {
		expect(t, 1, "lost the partition before it had processed them", "check", dir)
	}
}
