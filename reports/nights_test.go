package reports

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestWhatChangedSinceTheLastNight(t *testing.T) {
	// A letter is a night: good, bad, both, skipped, stopped before it began, ended by an error, or without it.
	for nights, want := range map[string]string{
		"gg": "", "gb": "newly failing", "-b": "newly failing", "bb": "still failing",
		"bg": "fixed", "gbg": "fixed", "b-g": "fixed",
		"bgg": "", "gx": "flaky", "bgb": "flaky", "gbgbg": "flaky",
		"b-": "no verdict since it failed", "g-": "no verdict", "gs": "no verdict", "gsg": "", "gsgb": "newly failing",
		"bsb": "still failing", "geg": "", "bgbbbbbbbb": "still failing",
		"g ": "no longer run", "b ": "no verdict since it failed", "g g": "",
	} {
		var suites []Suite
		for i, letter := range nights {
			var s Suite
			for _, status := range map[rune][]string{
				'g': {AsExpected}, 'b': {Unexpected}, 'x': {AsExpected, Unexpected},
				'-': {Skipped}, 's': {Errored}, 'e': {Errored},
			}[letter] {
				r := passing()
				r.Performance.Throughput = float64(1000 + 500*i)
				if letter == 's' {
					r = nil
				}
				s.Entries = append(s.Entries, Entry{
					Scenario: "keyed", ExpectedVerdict: "pass", Status: status, Result: r,
				})
			}
			suites = append(suites, s)
		}
		newest := suites[len(suites)-1]
		newest.Earlier = suites[:len(suites)-1]
		v := viewNights(newest, noLinks)
		row := append(v.Changed.Rows, v.Steady.Rows...)[0]
		if row.State.Word != want {
			t.Errorf("%s is %q, want %q", nights, row.State.Word, want)
		}
		if nights == "g-" && (row.Throughput != trend{} || row.Recovery != trend{}) {
			t.Errorf("an old figure is shown as tonight's: %+v", row)
		}
		if nights == "gg" && (row.Throughput.Text != "1,500/s (+50%)" || row.Recovery.Text != "4.2s (+0%)") {
			t.Errorf("%+v", row)
		}
	}
}

func TestMarkdownKeepsTextLiteral(t *testing.T) {
	got := literal("a|b *c* [d](http://e) @f www.g key-reorder")
	want := "a&#124;b &#42;c&#42; &#91;d&#93;&#40;http:&#47;/e&#41; &#64;f www&#46;g key-reorder"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestEachNightLeadsToItsRun(t *testing.T) {
	dir := t.TempDir()
	run := func(folder, status string) Entry {
		put(t, dir, folder+"/report.html", "")
		return Entry{Scenario: "keyed", Dir: folder, Expected: "pass", Status: status, Result: passing()}
	}
	on := func(day int, entries ...Entry) Suite {
		return Suite{Started: time.Date(2026, 3, day, 2, 0, 0, 0, time.UTC), Entries: entries}
	}
	s := on(9)
	s.Earlier = []Suite{
		on(1), on(2, run("a", AsExpected)), on(3, Entry{Scenario: "shard 2 of 2", Status: Errored, Incomplete: true}),
		on(4, run("b", AsExpected), run("c", Unexpected)), on(7, run("d", Errored)), on(8, run("e", AsExpected)),
	}
	must(t, os.RemoveAll(filepath.Join(dir, "e")))
	v := viewNights(s, linksFrom(dir))
	var cells []string
	for _, cell := range v.Changed.Rows[0].Cells {
		cells = append(cells, cell.Label+" "+cell.Href)
	}
	want := []string{
		"1 March 2026: not yet in the suite ", "2 March 2026: passed ./a/report.html", "3 March 2026: missing ",
		"4 March 2026: went both ways ./c/report.html", "7 March 2026: error ./d/report.html", "8 March 2026: passed ",
		"9 March 2026: dropped from the suite ",
	}
	gaps := []string{"No night is stored between 4 March 2026 and 7 March 2026."}
	if !slices.Equal(cells, want) || !slices.Equal(v.Gaps, gaps) || len(v.Changed.Rows) != 1 {
		t.Errorf("got %q and %q", cells, v.Gaps)
	}
}

func TestAScenarioThatFailsAfterAnEditSaysSo(t *testing.T) {
	night := func(status, commit string) Suite {
		r := passing()
		r.Settings = map[string]map[string]string{"consumer": {"commit": commit, "count": "2"}}
		return Suite{Entries: []Entry{{Scenario: "orders", ExpectedVerdict: "pass", Status: status, Result: r}}}
	}
	for commit, want := range map[string][]string{
		"auto":  nil,
		"never": {"orders has other settings than before: consumer commit was auto and is never."},
	} {
		newest := night(Unexpected, commit)
		newest.Earlier = []Suite{night(AsExpected, "auto")}
		if got := viewNights(newest, noLinks).Edits; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
