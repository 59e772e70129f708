package archive

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/reports"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// suiteCopy returns a copy of a suite of version 1, which ran on real Kafka. It must open for good.
func suiteCopy(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	return dir
}

// text returns what a page says.
func text(t *testing.T, path ...string) string {
	page, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(page), ""))
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text[max(strings.Index(text, "Ordeal run"), 0):])
		}
	}
}

// The runs have other names than the scenarios that they copy.
func TestAPageNamesTheCauseAndTheFix(t *testing.T) {
	dir := suiteCopy(t)
	s, err := Rewrite(dir)
	must(t, err)
	if s.Incomplete != "" {
		t.Fatalf("%+v", s.Entries)
	}
	for name, parts := range map[string][]string{
		"one": {"Adding partitions moved key", "on-add-partitions: drain", "the lines have crossed", "Keys that moved"},
		"two": {"its acknowledgement was dropped", "enable.idempotence=true", "there twice"},
		"three": {
			"Auto-commit stored the offsets", "crashed", "enable.auto.commit=false", "never processed",
			"a rebalance gives partition",
		},
		"four": {
			"With acks=1, broker 1", "isolated and then killed", "acks=all", "is not in the log",
			"leads partition 0",
		},
	} {
		has(t, text(t, dir, name, "report.html"), append(parts, "ordeal replay .")...)
	}
}

func TestACoincidenceIsCalledThat(t *testing.T) {
	dir := filepath.Join(suiteCopy(t), "four")
	r, err := RewriteRun(dir)
	must(t, err)
	result := r.Result
	result.Settings["producer"]["acks"] = "all" // so that nothing explains the loss
	must(t, reports.RewriteRun(dir, result))
	page := text(t, dir, "report.html")
	has(t, page, "does not show the cause", "was active then, which may be a coincidence")
	if strings.Contains(page, "What to change") {
		t.Error("it offers a fix without a cause")
	}
}

func TestADamagedRunDoesNotStopTheOthers(t *testing.T) {
	dir := suiteCopy(t)
	must(t, os.Truncate(filepath.Join(dir, "one", "history.ordeal"), 5000))
	must(t, os.Truncate(filepath.Join(dir, "two", "result.json"), 100))
	must(t, os.RemoveAll(filepath.Join(dir, "three")))
	record := text(t, dir, "suite.json")
	_, err := Rewrite(dir)
	must(t, err)
	page := text(t, dir, "index.html")
	has(t, page, "Incomplete", "3 of 4 runs did not end as expected", "1 failed as it should")
	if strings.Count(page, "damaged or half-written") != 3 || text(t, dir, "suite.json") != record {
		t.Errorf("the page must say so three times, and suite.json must stay:\n%s", page)
	}
}

// shardIn writes a shard whose runs were all skipped, and so have no folders.
func shardIn(t *testing.T, dir string, day, shard int, names ...string) {
	started := time.Date(2026, 1, day, 2, shard, 0, 0, time.UTC)
	s := reports.Suite{Started: started, Shard: shard, Shards: 2, Seed: int64(day), Plan: "p"}
	for _, name := range names {
		s.Entries = append(s.Entries, reports.Entry{Scenario: name, Status: reports.Skipped})
	}
	dir = filepath.Join(dir, fmt.Sprint(day, "-", shard))
	must(t, os.Mkdir(dir, 0o777))
	must(t, reports.WriteSuite(dir, s))
}

func TestShardsAreMergedNightByNight(t *testing.T) {
	dir := t.TempDir()
	merged := func(want string) {
		t.Helper()
		s, err := Rewrite(dir)
		must(t, err)
		got := fmt.Sprint(len(s.Earlier), " earlier:")
		for _, e := range s.Entries {
			got += " " + e.Scenario
		}
		got += "; " + s.Incomplete
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	shardIn(t, dir, 1, 2, "b")
	shardIn(t, dir, 2, 1, "a", "c")
	merged("1 earlier: a c shard 2 of 2; shard 2 of 2 is missing")
	has(t, text(t, dir, "junit.xml")+text(t, dir, "summary.md"), "this shard is missing", "Incomplete")
	shardIn(t, dir, 2, 2, "b")
	merged("1 earlier: a b c; ")
}

func TestAnotherProgramsPageIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	shardIn(t, dir, 1, 1, "a")
	must(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("mine"), 0o666))
	if _, err := Rewrite(dir); err == nil || text(t, dir, "index.html") != "mine" {
		t.Error(err)
	}
}
