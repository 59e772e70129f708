package reports

import (
	"testing"
)

func TestWhatChangedSinceTheLastNight(t *testing.T) {
	// A letter is a night: good, bad, both, skipped, stopped before it began, or ended by an error.
	for nights, want := range map[string]string{
		"gg": "", "gb": "newly failing", "-b": "newly failing", "bb": "still failing",
		"bg": "fixed", "gbg": "fixed", "b-g": "fixed",
		"bgg": "", "gx": "flaky", "bgb": "flaky", "gbgbg": "flaky",
		"b-": "not run since it failed", "g-": "not run", "gs": "not run", "gsg": "", "gsgb": "newly failing",
		"bsb": "still failing", "geg": "", "bgbbbbbbbb": "still failing",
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
		row := viewNights(newest).Rows[0]
		if row.State != want {
			t.Errorf("%s is %q, want %q", nights, row.State, want)
		}
		if nights == "g-" && (row.Throughput != trend{} || row.Recovery != trend{}) {
			t.Errorf("an old figure is shown as tonight's: %+v", row)
		}
		if nights == "gg" && (row.Throughput.Text != "1,500 a second (+50%)" || row.Recovery.Text != "4.2s (+0%)") {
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
