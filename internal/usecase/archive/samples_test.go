package archive

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	comparison "github.com/ordeal-harness/ordeal/internal/usecase/compare"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// sample is a page for the browser tests. write fills an empty folder, and returns the page's path within it.
type sample struct {
	name  string
	write func(t *testing.T, dir string) string
}

// samples has each kind of page. To test another, add it here, or in samples_long_test.go if it is large or much like
// one of these.
var samples = []sample{
	{"violation", storedRun("v1/four")},
	{"pass", storedRun("v1-audit/changed")},
	{"audit", todaysAudit},
	{"hunt", todaysHunt},
	{"scan", aScan},
	{"comparison", aComparison},
	{"nights", func(t *testing.T, dir string) string {
		return nightsOf(t, dir, []string{"keyed", "acks-1-failover", "commit-after", longName})
	}},
}

const longName = "payments-of-the-eu-west-region-with-a-transactional-outbox-and-a-retry-topic_and_no_place_to_break"

func copyOf(t *testing.T, fixture, dir string) {
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", fixture))))
}

func storedRun(fixture string) func(*testing.T, string) string {
	return func(t *testing.T, dir string) string {
		copyOf(t, fixture, dir)
		_, err := RewriteRun(dir)
		must(t, err)
		return "report.html"
	}
}

// todaysAudit is an audit with all that audit.json can hold, around stored runs.
func todaysAudit(t *testing.T, dir string) string {
	copyOf(t, "v1-audit", dir)
	must(t, os.Remove(filepath.Join(dir, "audit.json")))
	copyOf(t, "audit", dir)
	_, kept, err := RewriteAudit(dir)
	must(t, err)
	must(t, kept.Damage)
	return "index.html"
}

// todaysHunt is a stored hunt, with the fields that a hunt has gained since.
func todaysHunt(t *testing.T, dir string) string {
	copyOf(t, "v1-hunt", dir)
	h, err := reports.ReadHunt(dir)
	must(t, err)
	found := reports.ReadResult(filepath.Join(dir, h.Findings[0].Dir))
	h.Source, h.Claim, h.Host, h.Started = "retries.yaml", found.Claim, found.Cluster, night(0)
	h.Acked, h.LastNewState = 1200, 4
	h.Faults = []reports.HuntedFault{
		{Kind: "drop-ack", Runs: 4, Fired: 6, Landings: 5, Exposed: 1030}, {Kind: "kill", Runs: 1},
	}
	h.Problems = []*reports.Problem{{Summary: "broker 2 died by itself", Dirs: []string{"problem-1-1"}, Runs: 1}}
	copyOf(t, "v1-audit/changed", filepath.Join(dir, "problem-1-1"))
	record, err := json.Marshal(h)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "hunt.json"), record, 0o666))
	_, kept, err := RewriteHunt(dir)
	must(t, err)
	must(t, kept.Damage)
	return "index.html"
}

// aComparison puts the run of an audit's change beside that of its files as they were.
func aComparison(t *testing.T, dir string) string {
	runs := t.TempDir()
	copyOf(t, "v1-audit", runs)
	changed := filepath.Join(t.TempDir(), "changed")
	must(t, os.Rename(filepath.Join(runs, "changed"), changed))
	must(t, os.Remove(filepath.Join(runs, "audit.json")))
	c, err := comparison.Folders(changed, runs)
	must(t, err)
	must(t, reports.WriteComparison(dir, c))
	return "index.html"
}

func catalogueNames(t *testing.T) (names []string) {
	catalogue, err := scenarios.Catalogue()
	must(t, err)
	for _, s := range catalogue {
		names = append(names, s.Name)
	}
	return names
}

// nightsOf writes the page of 14 nights of some scenarios on four versions. Their runs share two stored results.
func nightsOf(t *testing.T, dir string, names []string) string {
	// A letter is a night: good, bad, an error, or not in the suite. All other rows are good throughout.
	stories := map[int]string{
		3: "gggggggggggggb", 4: "ggggbgggbggggb", 6: "ggggggggggbbbg", 9: "gggggggggggg  ", 10: "gggggggggggbbb",
		13: "ggggggegggggge", 14: "      gggggggg",
	}
	results := map[byte]*checker.Result{}
	for letter, fixture := range map[byte]string{'g': "testdata/v1-audit/changed", 'b': "testdata/v1/four"} {
		results[letter] = rejudge(fixture, reports.ReadResult(fixture)).Result
	}
	plan, err := os.ReadFile("testdata/v1/four/plan.json")
	must(t, err)
	var nights []reports.Suite
	for n := range 14 {
		s := reports.Suite{Started: night(n + 20 + n/9), Seed: int64(20260100 + n), Merged: true}
		for row := range 4 * len(names) {
			letter := (stories[row] + strings.Repeat("g", 14))[n]
			if letter == ' ' || n == 5 && row%2 == 1 {
				continue
			}
			e := entry(names[row/4], letter)
			e.Kafka = []string{"3.9.1", "4.0.1", "4.1.1", "4.3.1"}[row%4]
			e.Dir, e.ExpectedVerdict, e.Result = fmt.Sprint("night-", n, "/", row), checker.Pass, nil
			if stored := results[letter]; stored != nil {
				e.Result = new(*stored)
				e.Result.Seed, e.Result.Cluster = s.Seed, results['b'].Cluster
				e.Result.Cluster.Kafka = e.Kafka
				e.Result.Performance.Throughput = float64(1900 + (n*37+row*11)%200)
			} else {
				e.Seed, e.Detail = &s.Seed, "node 1 did not start"
			}
			must(t, os.MkdirAll(filepath.Join(dir, e.Dir), 0o777))
			must(t, os.WriteFile(filepath.Join(dir, e.Dir, "report.html"), nil, 0o666))
			if n == 13 {
				must(t, os.WriteFile(filepath.Join(dir, e.Dir, "plan.json"), plan, 0o666))
			}
			s.Entries = append(s.Entries, e)
		}
		if n == 5 {
			s.Incomplete = "shard 2 of 2 is missing"
			s.Entries = append(s.Entries, gap("shard 2 of 2", "this shard is missing"))
		}
		nights = append(nights, s)
	}
	tonight := nights[13]
	tonight.Earlier = nights[:13]
	must(t, reports.WriteSuite(dir, tonight))
	return "index.html"
}
