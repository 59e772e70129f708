//go:build kubernetes

package localtest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/reports"
)

// The machine has room for one Kafka cluster, so the shards that start one take turns.

func TestFourShardsGiveTheSameVerdictsInOneReport(t *testing.T) {
	o := newNamespace(t).start("verify --shards 4 --parallel 1 " + fourScenarios)
	o.expect(0)
	allAsExpected(t, o, 4)
}

func TestADeletedShardIsRunAgainAndKeepsItsViolation(t *testing.T) {
	n := newNamespace(t)
	// This one expects a pass. Three partitions break a total order in any attempt.
	unsafe := write(t, filepath.Join(t.TempDir(), "unsafe.yaml"), "claim: {delivery: at-least-once, order: total}\n"+
		"cluster: {brokers: 1}\ntopic: {partitions: 3}\nduration: 2s\n")
	short, long := small(t, "short", "duration: 1s"), small(t, "long", "duration: 10s")
	files := strings.Join([]string{unsafe, short, short, short, long}, " ")
	o := n.start("verify --shards 4 --parallel 1 --jobs 1 " + files)
	pod := o.await(`shard 1: attempt 1 runs in the pod (\S+)`)
	o.await("shard 1: unsafe has come back")
	n.kubectl("delete", "pod", pod, "--wait=false")
	o.expect(1, "attempt 1 did not finish: the pod "+pod+" was deleted", "shard 1: attempt 2 runs")
	s := o.suite()
	var got []string
	for _, e := range s.Entries {
		got = append(got, e.Dir+" "+e.Status)
	}
	want := []string{
		"shard-1-of-4-attempt-1/unsafe " + reports.Unexpected, "shard-1-of-4-attempt-2/unsafe " + reports.Unexpected,
		"shard-2-of-4-attempt-1/short " + reports.AsExpected, "shard-3-of-4-attempt-1/short " + reports.AsExpected,
		"shard-4-of-4-attempt-1/short " + reports.AsExpected, "shard-1-of-4-attempt-2/long " + reports.AsExpected,
	}
	if !slices.Equal(got, want) || s.Incomplete != "" {
		t.Errorf("the report has %q. %s", got, s.Incomplete)
	}
}

func TestAShardThatNeverRunsIsShownAsMissing(t *testing.T) {
	n := newNamespace(t)
	o := n.start("verify --shards 2 --parallel 1 --repeat 2 " + small(t, "short", "duration: 1s"))
	o.await("shard 1: short-seed-.* has come back")
	n.kubectl("delete", "jobs", "--wait=false", "--all")
	o.expect(4, "shard 2 of 2 is missing", "was deleted")
}

// Every run is skipped in a restricted namespace, so these start no Kafka, and take only the time of their pods.
func TestShardsRunSideBySide(t *testing.T) {
	n := newNamespace(t)
	n.kubectl("label", "namespace", n.name, "pod-security.kubernetes.io/enforce=restricted")
	for _, flags := range []string{"", "--shard-image ordeal-kubernetes/ordeal:local"} {
		o := n.start("verify acks-1-failover --repeat 4 --shards 4 " + flags)
		o.expect(3, "4 shards, 4 at once", "4 skipped")
	}
}

func TestAHuntInShardsHasOneReport(t *testing.T) {
	scenario := small(t, "hunted", "duration: 3s")
	o := newNamespace(t).start("hunt --shards 2 --parallel 1 --for 90s --seed 1 " + scenario)
	o.expect(0, "NOTHING FOUND")
	runs := 0
	for i, dir := range []string{"shard-1-of-2-attempt-1", "shard-2-of-2-attempt-1"} {
		shard, err := reports.ReadHunt(filepath.Join(o.out, dir))
		if err != nil || shard.Seed != int64(i+1) {
			t.Fatalf("%s: %+v, %v", dir, shard, err)
		}
		runs += shard.Runs
	}
	if all, err := reports.ReadHunt(o.out); err != nil || all.Runs != runs || !all.Finished {
		t.Errorf("the shards made %d runs, and the report is %+v, %v", runs, all, err)
	}
}
