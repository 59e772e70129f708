package nemesis

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAPlanKeepsItsJSONForm(t *testing.T) {
	const stored = `{"partition":1,"faults":[` +
		`{"kind":"inject-error","target":"all","at":0,"request":"Produce","error":"X","count":2,` +
		`"times":[0],"draw":"7"},` +
		`{"kind":"mix","every":1000,"kinds":["kill"],"draw":"8","mix":[{"kind":"kill","for":5}]}]}`
	var plan Plan
	if err := json.Unmarshal([]byte(stored), &plan); err != nil {
		t.Fatal(err)
	}
	if want := (injectError{Request: "Produce", Error: "X", Count: 2}); plan.Faults[0].Action != want {
		t.Errorf("the first fault is %+v", plan.Faults[0])
	}
	if again, err := json.Marshal(plan); err != nil || string(again) != stored {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestAStoredFaultIsValidated(t *testing.T) {
	for stored, want := range map[string]string{
		`{"kind":"melt"}`:                     `0.kind: "melt" is not a kind of fault`,
		`{}`:                                  `0.kind: "" is not a kind of fault`,
		`{"kind":"kill","run":["a"]}`:         "0.run: it means nothing to kill",
		`{"kind":"poison","target":"leader"}`: "0.target: it means nothing to poison",
		`{"kind":"scale-consumers","to":65}`:  "0.to: the limit is 64",
	} {
		var f Fault
		if err := json.Unmarshal([]byte(stored), &f); err != nil {
			t.Fatal(err)
		}
		if err := Validate([]Fault{f}, defaultSetup); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", stored, err, want)
		}
	}
}
