package reports

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

func TestASuiteShowsRisksAndIncidentsEverywhere(t *testing.T) {
	risky := inconclusiveRun()
	recovered := passing()
	risky.Risks = []checker.Risk{
		{Anomaly: "duplicate-write", Settings: []string{"enable.idempotence=false"}, Fault: "drop-ack"},
	}
	recovered.Incidents = []checker.Incident{{Kind: "client-died", Count: 2, Summary: "producer p1 exited"}}
	s := Suite{Entries: []Entry{
		{Scenario: "risky", Expected: "pass", Status: Unexpected, Result: risky},
		{Scenario: "recovered", Expected: "pass", Status: AsExpected, Result: recovered},
	}}
	dir := t.TempDir()
	must(t, WriteSuite(dir, s))
	var lines strings.Builder
	for _, e := range s.Entries {
		must(t, WriteEntry(&lines, e, false))
	}
	for _, shown := range []string{
		lines.String(), read(t, dir, "junit.xml"), read(t, dir, "summary.md"), read(t, dir, "index.html"),
	} {
		has(t, shown, "duplicate-write", "enable.idempotence=false", "drop-ack", "client-died", "producer p1 exited")
		if strings.Count(shown, "drop-ack")+strings.Count(shown, "client-died") != 2 {
			t.Errorf("a risk or an incident is shown twice:\n%s", shown)
		}
	}
}

func TestARunThatNeverBeganIsNotRun(t *testing.T) {
	dir := t.TempDir()
	planned := []Entry{{Scenario: "keyed", Expected: "pass", Status: Errored}}
	must(t, WriteSuite(dir, Suite{Shard: 1, Shards: 2, Entries: planned}))
	has(t, read(t, dir, "summary.md"), "## ! Ordeal: Shard 1 of 2", "1 not run")
	has(t, read(t, dir, "junit.xml"), `errors="1"`, `type="not run"`)
}

func TestARepeatHasItsSeed(t *testing.T) {
	dir := t.TempDir()
	must(t, WriteSuite(dir, Suite{Entries: []Entry{
		{Scenario: "keyed", Expected: "pass", Status: AsExpected, Result: passing()},
		{Scenario: "keyed", Expected: "pass", Status: Errored, Seed: new(int64(8))},
	}}))
	has(t, read(t, dir, "index.html"), `"Seed">7<`, `"Seed">8<`, "<dd>7 to 8</dd>", "ordeal report .")
}

func TestAMissingShardIsNoRun(t *testing.T) {
	s := everyOutcome()
	s.Incomplete = "shard 2 of 2 is missing"
	s.Entries = []Entry{s.Entries[1], s.Entries[1], {Scenario: "shard 2 of 2", Status: Errored, Incomplete: true}}
	dir := t.TempDir()
	must(t, WriteSuite(dir, s))
	has(t, read(t, dir, "summary.md"), "## ! Ordeal: Incomplete: shard 2 of 2 is missing. 2 runs ended as expected",
		"2 failed as they should", "1 part missing")
	has(t, read(t, dir, "junit.xml"), `errors="1"`)
}
