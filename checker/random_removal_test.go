package checker

import (
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

// untested are the reasons that a correct history may get, where chance left too little removed, or too little read.
var untested = []string{"the cleaner never removed", "most records had left the log", "had no pair to compare"}

// These are as TestRandomHistories, with a quarter as many of each sort.
func TestRandomHistoriesOfOtherTopicsAndGroups(t *testing.T) {
	for name, sort := range map[string]struct {
		features
		bugs []bug
	}{
		"retention":  {features{expires: true}, retentionBugs},
		"compaction": {features{compacts: true}, compactionBugs},
		"both":       {features{expires: true, compacts: true}, compactionBugs},
		"share":      {features{shares: true}, shareBugs},
	} {
		t.Run(name, func(t *testing.T) {
			tally := map[string]int{}
			for seed := range max(*histories/4, 250) {
				m := newModelWith(uint64(seed), sort.features)
				switch seed % 3 {
				case 0:
					tally["correct"]++
					tally[judgeCorrect(t, seed, m)]++
				case 1:
					tally[plantSome(t, seed, m, sort.bugs)]++
				default:
					for range 1 + m.IntN(4) {
						m.scramble()
					}
					if _, err := tryBytes(encode(m.header, m.events), Options{}, nil); err != nil {
						tally["refused"]++
						continue
					}
					tally["scrambled"]++
					agree(t, seed, m)
				}
			}
			t.Log(tally)
			if 3*tally[Pass] < 2*tally["correct"] || 6*tally["refused"] > tally["scrambled"] {
				t.Error("too few histories passed, or too many were refused, for the comparison to mean much")
			}
			for _, b := range sort.bugs {
				if tally[b.name] == 0 {
					t.Errorf("no history had room for the bug: %s", b.name)
				}
			}
		})
	}
}

// judgeCorrect returns the verdict on a correct history.
func judgeCorrect(t *testing.T, seed int, m *model) string {
	t.Helper()
	agree(t, seed, m)
	result := judgeBytes(t, encode(m.header, m.events), Options{Forbid: []string{"not-linearizable"}}, allChecks())
	wrong := result.Verdict == Violation
	for _, reason := range result.Reasons {
		inReason := func(part string) bool { return strings.Contains(reason, part) }
		wrong = wrong || !slices.ContainsFunc(untested, inReason)
	}
	for _, a := range result.Anomalies { // a claim that allows loss must not hide a false alarm
		wrong = wrong || strings.HasPrefix(a.Kind, "lost-") || a.Kind == "accepted-redelivery"
	}
	cleaned := m.find(history.Send, func(e history.Event) bool { return m.removed[e.ID] }) >= 0
	if wrong || m.compacts && !cleaned && result.Verdict == Pass {
		t.Errorf("seed %d: a correct history is %s: %q %+v", seed, result.Verdict, result.Reasons, result.Anomalies)
	}
	return result.Verdict
}

// plantSome plants the first bug that there is room for, from one that the seed picks, and returns its name.
func plantSome(t *testing.T, seed int, m *model, bugs []bug) string {
	t.Helper()
	for i := range bugs {
		b := bugs[(seed/3+i)%len(bugs)]
		if !b.plant(m) {
			continue
		}
		if !slices.ContainsFunc(agree(t, seed, m).Anomalies, func(a Anomaly) bool { return a.Kind == b.kind }) {
			t.Errorf("seed %d: %s, and no %s was found", seed, b.name, b.kind)
		}
		return b.name
	}
	return "no room for a bug"
}
