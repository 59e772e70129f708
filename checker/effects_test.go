package checker

import (
	"slices"
	"strings"
	"testing"
)

// In these scripts, each anomaly of the want line is followed by in=GROUP: the effect that it is laid to.
func TestAServicesEffects(t *testing.T) {
	for _, s := range readScripts(t, "testdata/services.txt") {
		t.Run(s.name, func(t *testing.T) {
			outcome, result := s.outcome(t, allChecks())
			words := strings.Fields(outcome)
			for i, a := range result.Anomalies {
				for _, e := range a.Examples {
					words[i+1] += " in=" + e.Group
					if g := s.header.Groups; e.Effect != "source "+e.Group || e.Stage == "" && g[0].Effect.Stage != "" {
						t.Errorf("the example does not name its effect and stage: %+v", e)
					}
				}
			}
			if got := strings.Join(words, " "); got != s.want {
				t.Errorf("got  %s\nwant %s\nreasons: %q", got, s.want, result.Reasons)
			}
		})
	}
}

func TestAWrongEffectIsShownBesideItsInput(t *testing.T) {
	s := newScript("")
	s.do("claim at-least-once none; entry g check=right; write 1 @0; effect 1")
	s.do("input 1 text=five; output 1 outcome=fail text=ten; log 1")
	_, result := s.outcome(t, allChecks())
	if e := result.Anomalies[0].Examples[0]; e.Input != "five" || e.Output != "ten" || len(e.Records) != 1 {
		t.Errorf("%+v", e)
	}
}

func TestAWrongStateHasBothValues(t *testing.T) {
	s := newScript("")
	s.do("claim exactly-once none; entry g state=sum; write 1 @0 value=5; state value=10 text=row; log 1")
	_, result := s.outcome(t, allChecks())
	e := result.Anomalies[0].Examples[0]
	if e.Output != "row" || e.State.Key != "a" || *e.State.Found != 10 || e.State.Expected != 5 {
		t.Errorf("%+v, with %+v", e, e.State)
	}
}

func TestTheResultCountsEachEffect(t *testing.T) {
	s := newScript("")
	s.do("claim at-least-once none; entry g when=positive; entry dead instead")
	s.do("write 1 @0; write 2 @1; write 3 @2; effect 1; deduplicated 1; exempt 2; effect 3 group=dead; log 1 2 3")
	_, result := s.outcome(t, allChecks())
	want := []Effect{
		{Group: "g", Source: "source g", Owed: 1, Had: 1, Exempt: 1, Diverted: 1, Deduplicated: 1},
		{Group: "dead", Source: "source dead", Instead: true, Had: 1},
	}
	if !slices.Equal(result.Effects, want) {
		t.Errorf("%+v", result.Effects)
	}
}

func TestTheResultSaysWhatAServicesEffectsLeaveUnchecked(t *testing.T) {
	const inOrder = "process 1 @0 topic=out; process 2 @1 topic=out"
	for lines, want := range map[string][]string{
		"entry g output=out; %s" + inOrder:                             {"right-effect: no value"},
		"entry g output=out check=right; %s" + inOrder:                 nil,
		"entry g output=out check=right; %sdeduplicated 1; " + inOrder: {"single-effect: 1 effect"},
		"entry g state=sum; %sstate value=2":                           {"key-order: the sum", "progress"},
		"entry g state=last; %sstate value=1":                          {"key", "delivery", "single", "progress"},
	} {
		s := newScript("")
		s.do("claim exactly-once key; "+lines+"; log 1 2", "write 1 @0 value=1; write 2 @1 value=1; ")
		_, result := s.outcome(t, allChecks())
		if result.Verdict != Pass || !slices.EqualFunc(result.Unchecked, want, strings.HasPrefix) {
			t.Errorf("%s: %s, with %q unchecked; %q", lines, result.Verdict, result.Unchecked, result.Reasons)
		}
	}
}
