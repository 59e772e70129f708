package archive

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
)

var layouts = flag.Int("layouts", 200, "how many random runs of nights to try")

func night(n int) time.Time { return time.Date(2026, 1, 1+n, 2, 0, 0, 0, time.UTC) }

// entry makes a run with no folder. A letter is its outcome: good, bad, undecided, an error, or stopped.
func entry(scenario string, outcome byte, flags ...string) reports.Entry {
	e := reports.Entry{Scenario: scenario, Expected: "pass", Status: reports.Errored}
	if outcome == 's' {
		return e
	}
	e.Seconds = 1
	e.Result = &checker.Result{Verdict: checker.Inconclusive}
	e.Result.Rerun = append([]string{"--cluster", "docker"}, flags...)
	switch outcome {
	case 'g':
		e.Status, e.Result.Verdict = reports.AsExpected, checker.Pass
	case 'b':
		e.Status, e.Result.Verdict = reports.Unexpected, checker.Violation
	case 'u':
		e.Status = reports.Unexpected
	}
	return e
}

// store writes only suite.json, as a cache of earlier nights holds it.
func store(t *testing.T, dir string, s reports.Suite) {
	var record strings.Builder
	must(t, reports.WriteSuiteJSON(&record, s))
	must(t, os.MkdirAll(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "suite.json"), []byte(record.String()), 0o666))
}

// report returns the exit code, and the label that the step summary gives each scenario.
func report(t *testing.T, root string) (int, map[string]string) {
	t.Helper()
	s, err := Rewrite(root)
	must(t, err)
	labels := map[string]string{}
	news := regexp.MustCompile(`(?m)^- \*\*(.+)\*\*: (.+)$`)
	for _, line := range news.FindAllStringSubmatch(text(t, root, "summary.md"), -1) {
		for name := range strings.SplitSeq(line[2], ", ") {
			labels[name] = line[1]
		}
	}
	return suite.ExitCode(s), labels
}

// truth is what happened in one night: the outcomes of each planned scenario, over all attempts.
type truth struct {
	outcomes map[string]string
	missing  bool
}

// randomNight stores a night whose shards may be stopped, run again (even days later) or missing.
func randomNight(t *testing.T, rng *rand.Rand, root string, n, shards int, flat bool) truth {
	var names []string
	for i := range 6 {
		if i < shards || rng.IntN(8) > 0 {
			names = append(names, fmt.Sprint("s", i))
		}
	}
	happened := truth{outcomes: map[string]string{}}
	present := rng.IntN(shards)
	for shard := range shards {
		attempts := 1
		if shards > 1 {
			attempts = []int{0, 1, 1, 1, 1, 1, 2, 3}[rng.IntN(8)]
		}
		if shard == present { // and so a flat layout, where nothing else can tell, never repeats a whole night
			attempts = 1
		}
		happened.missing = happened.missing || attempts == 0
		for attempt := range attempts {
			s := reports.Suite{Shard: shard + 1, Shards: shards, Seed: int64(n), Plan: fmt.Sprint(names)}
			s.Started = night(n).Add(time.Duration(rng.IntN(60))*time.Minute + time.Duration(attempt)*time.Hour)
			if attempt == 2 && !flat {
				s.Started = s.Started.Add(50 * time.Hour)
			}
			stopped := false
			for i := shard; i < len(names); i += shards {
				outcome := "ggggggggggggbbue"[rng.IntN(16)]
				stopped = stopped || rng.IntN(12) == 0
				if stopped {
					outcome = 's'
				}
				s.Entries = append(s.Entries, entry(names[i], outcome))
				happened.outcomes[names[i]] += string(outcome)
			}
			separator := map[bool]string{true: "-", false: "/"}[flat]
			store(t, filepath.Join(root, fmt.Sprint(n, separator, shard, "-", attempt)), s)
		}
	}
	return happened
}

// reference reads the manual's rules off each scenario's nights, written as a word.
func reference(nights []truth) (code int, labels map[string]string) {
	tonight := nights[len(nights)-1]
	labels = map[string]string{}
	var counted string
	for i := range 6 {
		name := fmt.Sprint("s", i)
		var word, last string
		for _, n := range nights {
			verdicts := strings.NewReplacer("s", "", "e", "").Replace(n.outcomes[name])
			switch good, bad := strings.Contains(verdicts, "g"), strings.ContainsAny(verdicts, "bu"); {
			case good && bad:
				word, last = word+"x", verdicts
			case good:
				word, last = word+"g", verdicts
			case bad:
				word, last = word+"b", verdicts
			}
		}
		ran := strings.ContainsAny(tonight.outcomes[name], "gbu")
		planned := tonight.outcomes[name] != ""
		counted += last
		if planned && !ran {
			counted += "e"
		}
		for _, rule := range []struct {
			applies        bool
			pattern, label string
		}{
			{!ran, `[bx]$`, "no verdict since it failed"}, {!ran && planned, ``, "no verdict"},
			{!ran && tonight.missing, `g$`, "missing"}, {!ran, `g$`, "no longer run"},
			{ran, `x$`, "flaky"}, {ran, `[bx]b$`, "still failing"}, {ran, `[bx]g+[bx]`, "flaky"},
			{ran, `b$`, "newly failing"}, {ran, `[bx]g$`, "fixed"},
		} {
			if rule.applies && labels[name] == "" && len(nights) > 1 &&
				regexp.MustCompile(rule.pattern).MatchString(word) {
				labels[name] = rule.label
			}
		}
	}
	switch {
	case strings.Contains(counted, "b"):
		return 1, labels
	case strings.Contains(counted, "e"):
		return 4, labels
	case strings.Contains(counted, "u") || tonight.missing:
		return 3, labels
	}
	return 0, labels
}

func TestRandomNightsAgreeWithANaiveReference(t *testing.T) {
	seen := map[any]int{}
	for seed := range *layouts {
		root := t.TempDir()
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		shards := 1 + rng.IntN(3)
		flat := rng.IntN(3) == 0
		var nights []truth
		for n := range 1 + rng.IntN(10) {
			nights = append(nights, randomNight(t, rng, root, n, shards, flat))
		}
		code, labels := report(t, root)
		wantCode, wantLabels := reference(nights)
		if code != wantCode || !maps.Equal(labels, wantLabels) {
			t.Fatalf("seed %d, %v:\ngot  %d %q\nwant %d %q", seed, nights, code, labels, wantCode, wantLabels)
		}
		seen[code]++
		for _, label := range labels {
			seen[label]++
		}
	}
	t.Log(seen)
	if len(seen) != 4+8 {
		t.Error("some exit code or label never came up")
	}
}

func TestNoLayoutHidesAFailureOrMakesOneUp(t *testing.T) {
	type stored struct {
		dir   string
		hours int
		shard int
		seed  int64
		runs  string // such as "a=g b=s --fixed"
	}
	for name, c := range map[string]struct {
		suites []stored
		code   int
		labels string
	}{
		"a failing scenario is dropped": {
			[]stored{{"1", 0, 0, 1, "a=b b=g"}, {"2", 24, 0, 2, "b=g"}}, 1, "map[a:no verdict since it failed]",
		},
		"a passing scenario is dropped": {
			[]stored{{"1", 0, 0, 1, "a=g b=g"}, {"2", 24, 0, 2, "b=g"}}, 0, "map[a:no longer run]",
		},
		"two suites":                    {[]stored{{"x", 0, 0, 1, "a=b"}, {"y", 1, 0, 1, "b=g"}}, 1, "map[]"},
		"two suites, one with an error": {[]stored{{"x", 0, 0, 1, "a=e"}, {"y", 1, 0, 1, "b=g"}}, 4, "map[]"},
		"a suite in a suite":            {[]stored{{"x", 0, 0, 1, "a=b"}, {".", 1, 0, 1, "b=g"}}, 1, "map[]"},
		"a suite deep down":             {[]stored{{"a/b/c/d/e", 0, 0, 1, "a=b"}, {"y", 1, 0, 1, "b=g"}}, 1, "map[]"},
		"--fixed after the plain suite": {[]stored{{"x", 0, 0, 1, "a=b"}, {"y", 1, 0, 1, "a=g --fixed"}}, 1, "map[]"},
		"two series of nights": {
			[]stored{
				{"p1", 0, 0, 1, "a=b"}, {"f1", 1, 0, 1, "a=g --fixed"},
				{"p2", 24, 0, 2, "a=g"}, {"f2", 25, 0, 2, "a=g --fixed"},
			},
			0, "map[a (--cluster docker):fixed]",
		},
		"the next night comes at once": {
			[]stored{{"1", 0, 0, 1, "a=b"}, {"2", 1, 0, 1, "a=g"}}, 0, "map[a:fixed]",
		},
		"a smaller suite after a missing shard": {[]stored{{"x", 0, 1, 1, "a=g"}, {"y", 1, 0, 1, "a=g"}}, 3, "map[]"},
		"a smaller suite after an error": {
			[]stored{{"x", 0, 0, 1, "a=g b=e"}, {"y", 1, 0, 1, "a=g"}}, 4, "map[]",
		},
		"one shard by itself": {[]stored{{".", 0, 1, 1, "a=g"}}, 3, "map[]"},
		"one seed for every night, and a shard missing": {
			[]stored{{"1-1", 0, 1, 1, "a=g"}, {"1-2", 0, 2, 1, "b=g"}, {"2-1", 24, 1, 1, "a=g"}}, 3, "map[b:missing]",
		},
		"no --seed, and a shard run again": {
			[]stored{{"n/1", 0, 1, 1, "a=s"}, {"n/2", 0, 2, 2, "b=g"}, {"n/1-again", 1, 1, 3, "a=g"}}, 0, "map[]",
		},
	} {
		root := t.TempDir()
		for _, s := range c.suites {
			runs, fixed := strings.CutSuffix(s.runs, " --fixed")
			started := night(0).Add(time.Duration(s.hours) * time.Hour)
			flags := map[bool][]string{true: {"--fixed"}}
			record := reports.Suite{Started: started, Seed: s.seed, Plan: fmt.Sprint(fixed)}
			for run := range strings.FieldsSeq(runs) {
				record.Entries = append(record.Entries, entry(run[:1], run[2], flags[fixed]...))
				record.Plan += run[:1]
			}
			if s.shard > 0 {
				record.Shard, record.Shards = s.shard, 2
				record.Plan = "sharded"
			}
			store(t, filepath.Join(root, s.dir), record)
		}
		if code, labels := report(t, root); code != c.code || fmt.Sprint(labels) != c.labels {
			t.Errorf("%s: exit %d and %v, want %d and %s", name, code, labels, c.code, c.labels)
		}
	}
}

func TestAFailureStandsLongerThanTheTrendsGoBack(t *testing.T) {
	root := t.TempDir()
	store(t, filepath.Join(root, "first"), reports.Suite{Started: night(0), Entries: []reports.Entry{entry("a", 'b')}})
	for n := 1; n < 20; n++ {
		s := reports.Suite{Started: night(n), Entries: []reports.Entry{entry("b", 'g')}}
		store(t, filepath.Join(root, fmt.Sprint(n)), s)
	}
	if code, labels := report(t, root); code != 1 || labels["a"] != "no verdict since it failed" {
		t.Error(code, labels)
	}
	has(t, text(t, root, "junit.xml"), "this run is of 1 January 2026")
}

func TestOnlyTonightsDamageCounts(t *testing.T) {
	for damaged, want := range map[string]int{"0/1": 0, "2/1": 3} {
		for _, size := range []int64{0, 100} {
			root := t.TempDir()
			for i := range 6 {
				s := reports.Suite{Started: night(i / 2), Shard: 1 + i%2, Shards: 2, Seed: int64(i / 2), Plan: "p"}
				s.Entries = []reports.Entry{entry(fmt.Sprint("s", i%2), 'g')}
				store(t, filepath.Join(root, fmt.Sprint(i/2, "/", s.Shard)), s)
			}
			must(t, os.Truncate(filepath.Join(root, damaged, "suite.json"), size))
			if code, _ := report(t, root); code != want {
				t.Errorf("%s cut to %d bytes: exit %d, want %d", damaged, size, code, want)
			}
			has(t, text(t, root, "index.html"), "damaged", damaged)
		}
	}
}

func TestTwoExternalClustersAreNotCompared(t *testing.T) {
	root := t.TempDir()
	for n, outcome := range []byte("bg") {
		s := reports.Suite{Started: night(n), Target: fmt.Sprint(n), Entries: []reports.Entry{entry("a", outcome)}}
		store(t, filepath.Join(root, s.Target), s)
	}
	if code, _ := report(t, root); code != 1 {
		t.Errorf("exit %d", code)
	}
}
