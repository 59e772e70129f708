package reports

import (
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

func TestWhatAHuntsPageSays(t *testing.T) {
	embedded := history.Cluster{Kind: "embedded", Driven: true}
	risk := checker.Risk{Anomaly: "lost-write", Settings: []string{"acks=1"}, Why: "one copy is enough", Fault: "kill"}
	for name, c := range map[string]struct {
		hunt        Hunt
		says, never []string
	}{
		"nothing found": {
			Hunt{
				Runs: 1, Passed: 1, LastNewState: 1, Finished: true, Seconds: 3600, Host: embedded,
				Source: "a b.yaml", Directory: "/srv", Flags: []string{"--cluster", "embedded"},
			},
			[]string{
				"NOTHING FOUND", "No violation was found in 1 run, of which 1 passed.", "still reached a new state",
				"no real replication",
				"cd /srv &amp;&amp; ordeal hunt --for 120m --cluster embedded &#39;a b.yaml&#39;",
			},
			[]string{"Findings", "Problems"},
		},
		"killed": {
			Hunt{Runs: 4, Passed: 4, LastNewState: 2}, []string{"NOT FINISHED", "so far", "Run 2 of 4 was the last"},
			[]string{"NOTHING FOUND"},
		},
		"a risk": {
			Hunt{Runs: 2, Inconclusive: 2, Finished: true, Risks: []checker.Risk{risk}},
			[]string{"NO RUN PASSED", "lost-write with acks=1 is a risk that no run hit", "Change the settings"}, nil,
		},
		"an error": {
			Hunt{Runs: 1, Errors: 1, Error: "no <space>\x1b"},
			[]string{"ERROR", "1 run ended in an error", `no &lt;space&gt;\x1b`},
			[]string{"NOTHING FOUND", `href="./error`},
		},
		"a finding whose folder is gone": {
			Hunt{Runs: 3, Passed: 1, Finished: true, Findings: []*Finding{
				{Anomalies: []string{"lost-write"}, Dir: "../finding", Runs: 2, Seconds: 61},
			}},
			[]string{"did not hold in 2 of 3 runs", "1 finding, with lost-write", "after 1m1s", "no longer in this"},
			[]string{`href="./../`, "ordeal shrink"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, RewriteHunt(dir, &c.hunt))
			has(t, read(t, dir, "index.html"), c.says...)
			lacks(t, read(t, dir, "index.html"), c.never...)
		})
	}
}

func TestALaterFindingIsShrunkToWhatIsNewInIt(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "one/plan.json", "{}")
	put(t, dir, "two/plan.json", `{"directory": "/srv"}`)
	must(t, RewriteHunt(dir, &Hunt{Runs: 2, Findings: []*Finding{
		{Dir: "one", Anomalies: []string{"lost-write"}}, {Dir: "two", Anomalies: []string{"lost-write", "stall"}},
	}}))
	has(t, read(t, dir, "index.html"), "<pre>ordeal shrink one</pre>", "<pre>(cd /srv ", "/two --anomaly stall)</pre>")
}
