package cause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// Explanation accounts for one violation. Its strings may hold users' text.
type Explanation struct {
	Kind    string
	Example checker.Example
	// Cause is one sentence. Proven says that it names a cause, and not only the lack of one.
	Cause  string
	Proven bool
	// Advice says what to change, and Fixes give the settings that do it.
	Advice string
	Fixes  []Fix
	// Firings are those that the cause rests on.
	Firings []checker.Firing
}

// Fix is some settings to change in one place.
type Fix struct {
	Role history.Role
	// InScenario says that the settings are keys of the scenario, and not Kafka's properties.
	InScenario bool
	// Library names the service's client library or framework, if the settings are in its words. They may be code.
	Library  string
	Settings []string
}

// Place says where the settings go.
func (f Fix) Place() string {
	switch {
	case f.Library != "":
		return "with " + f.Library
	case f.InScenario:
		return "the scenario's keys"
	case f.Role == history.RoleTopic:
		return "the topic's configuration"
	}
	return fmt.Sprintf("the %s's properties", f.Role)
}

func properties(role history.Role, settings ...string) Fix {
	return Fix{Role: role, Settings: settings}
}

func producersKeys(keys string) Fix { return scenarioKeys(history.RoleProducer, "producers", keys) }

func consumersKeys(keys string) Fix { return scenarioKeys(history.RoleConsumer, "consumers", keys) }

func scenarioKeys(role history.Role, section, keys string) Fix {
	return Fix{Role: role, InScenario: true, Settings: []string{section + ": {" + keys + "}"}}
}

// Explain returns nil unless the verdict is a violation that has an example.
func Explain(r *checker.Result) *Explanation {
	forbidden := slices.DeleteFunc(slices.Clone(r.Anomalies), func(a checker.Anomaly) bool {
		return !r.Breaks(a) || len(a.Examples) == 0
	})
	if r.Verdict != checker.Violation || len(forbidden) == 0 {
		return nil
	}
	first := slices.MinFunc(forbidden, func(a, b checker.Anomaly) int { return rank(a.Kind) - rank(b.Kind) })
	for _, example := range first.Examples {
		e := evidence{r, example}
		x := e.explain(first.Kind)
		if x == nil {
			continue
		}
		x.Kind = first.Kind
		x.Example = example
		x.Proven = true
		if group := e.consumer("name"); group != "" && len(r.Performance.Groups) > 1 && x.changesConsumers() {
			x.adviseFor("the group " + group)
		}
		if entry := r.ProducerEntry(e.writer()); entry >= 0 && x.changesProducerProperties() {
			x.adviseFor(fmt.Sprintf("entry %d of the producers", entry+1))
		}
		return x
	}
	return unexplained(r, first)
}

// rank puts an anomaly before those that it can lead to. Unseen records prove the least, and come last.
func rank(kind string) int {
	upstream := []string{
		"lost-write", "deleted-key-returns", "aborted-read", "uncommitted-read", "torn-transaction", "duplicate-write",
		"write-reorder", "lost-delivery", "accepted-redelivery", "redelivery", "key-reorder", "total-reorder",
	}
	if index := slices.Index(upstream, kind); index >= 0 {
		return index
	}
	if kind == "unseen" {
		return len(upstream) + 1
	}
	return len(upstream)
}

// unexplained prefers an example at whose time a fault was active.
func unexplained(r *checker.Result, a checker.Anomaly) *Explanation {
	for _, example := range a.Examples {
		if active := r.FiringsDuring(example.Time, example.Time); len(active) > 0 {
			cause := fmt.Sprintf("The history does not show the cause; %s was active then, which may be a coincidence.",
				active[len(active)-1].Describe())
			return &Explanation{Kind: a.Kind, Example: example, Cause: cause}
		}
	}
	return &Explanation{Kind: a.Kind, Example: a.Examples[0], Cause: "The history does not show the cause."}
}

func because(format string, args ...any) *Explanation {
	return &Explanation{Cause: fmt.Sprintf(format, args...)}
}

func (x *Explanation) advise(advice string, fixes ...Fix) *Explanation {
	x.Advice = advice
	x.Fixes = fixes
	return x
}

// adviseFor says which of several clients the advice is for.
func (x *Explanation) adviseFor(clients string) {
	x.Advice = "In " + clients + ": " + strings.ToLower(x.Advice[:1]) + x.Advice[1:]
}

func (x *Explanation) through(firings ...checker.Firing) *Explanation {
	x.Firings = firings
	return x
}

func (x *Explanation) changesConsumers() bool {
	return slices.ContainsFunc(x.Fixes, func(f Fix) bool { return f.Role == history.RoleConsumer })
}

func (x *Explanation) changesProducerProperties() bool {
	return slices.ContainsFunc(x.Fixes, func(f Fix) bool { return f.Role == history.RoleProducer && !f.InScenario })
}
