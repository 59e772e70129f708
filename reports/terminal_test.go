package reports

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

func TestVerdictOfAViolation(t *testing.T) {
	const want = `✗ VIOLATION  add-partitions
  claim     at-least-once delivery, key order
  cluster   docker, Kafka 4.3.1
  seed      7 (it fixes the plan, not the timing)
  records   40,000 sent, 39,990 acknowledged, 10 unknown, 39,995 processed
  speed     5 records a second; acknowledged in 0.0 ms (median) and 0.0 ms (99th percentile)
  faults    kill on leader landed 1 of 2 times and met 1,500 records
            isolate left out: no packet filter
  broke     key-reorder ×1,212: A key's records were processed out of order.
  example   Key k7: record 12 was processed before record 11.
  cause     The history does not show the cause; kill at 1.00 s: node 2 was active then, which may be a coincidence.
  allowed   key-split ×31
  report    out/report.html
`
	for _, color := range []bool{false, true} {
		var out strings.Builder
		must(t, WriteVerdict(&out, violating(), "out/report.html", color))
		bare := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(out.String(), "")
		if bare != want || (bare != out.String()) != color {
			t.Errorf("color %v: got\n%s\nwant\n%s", color, &out, want)
		}
	}
}

func TestVerdictAdmitsItsLimits(t *testing.T) {
	has(t, verdictOf(t, inconclusiveRun()),
		"? INCONCLUSIVE", "tests clients, not brokers", "the final read did not finish")

	cut := inconclusiveRun()
	cut.Faults = []checker.Fault{{Kind: "pause", Fired: 1, Firings: []checker.Firing{{Kind: "pause"}}}}
	has(t, verdictOf(t, cut), "pause has no proof of landing")

	imported := passing()
	imported.Cluster = history.Cluster{Kind: "imported"}
	has(t, verdictOf(t, imported), "✓ PASS", "unchecked transactions: none was begun")
	lacks(t, verdictOf(t, imported), "seed", "report")
}

func TestEntriesAreAlignedAndDistinct(t *testing.T) {
	want := []string{
		"✓ passed               keyed @4.3.1                       21.5s  pass\n",
		"◆ failed as it should  add-partitions @4.3.1               9.0s  violation: key-reorder ×1,212\n",
		"◇ undecided as meant   cut-short                           2.0s  inconclusive\n",
		"○ skipped              acks-1-failover                           it needs replication\n",
		"? inconclusive         commit-after                       2m10s  inconclusive\n  expected  pass\n",
		"✗ unexpected           payments @4.3.1                     8.0s  violation: key-reorder ×1,212\n" +
			"  expected  pass\n",
		"! error                retry-duplicate                     1.0s\n" +
			"  expected  pass\n  detail    node 1 did not start\n            ERROR",
	}
	for i, e := range everyOutcome().Entries {
		var out strings.Builder
		must(t, WriteEntry(&out, e, false))
		if !strings.HasPrefix(out.String(), want[i]) {
			t.Errorf("got\n%swant it to begin\n%s", &out, want[i])
		}
		if lines := strings.Count(out.String(), "\n"); (e.Status == AsExpected || e.Status == Skipped) && lines != 1 {
			t.Errorf("%s took %d lines", e.Scenario, lines)
		}
	}
}

func TestTotals(t *testing.T) {
	all := everyOutcome().Entries
	for name, c := range map[string]struct {
		entries []Entry
		want    []string
	}{
		"surprises": {all, []string{
			"✗ 3 of 6 runs did not end", "1 passed, 1 failed as it should", "1 error",
			"docker, Kafka 4.3.1", "embedded", "out/index.html",
		}},
		"no surprise":    {all[:4], []string{"✓ 3 runs ended as expected; 1 skipped"}},
		"only skips":     {all[3:4], []string{"? No scenario ran"}},
		"empty":          {nil, []string{"? No scenario ran"}},
		"unknown status": {[]Entry{{Status: "fine", Result: passing()}}, []string{"! 1 of 1 run did not end"}},
		"no result":      {[]Entry{{Status: AsExpected}}, []string{"! 1 of 1 run did not end"}},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			must(t, WriteTotals(&out, Suite{Entries: c.entries}, "out/index.html", false))
			has(t, out.String(), c.want...)
		})
	}
}
