package cause

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// Explanation is the account of one violation. Its strings may hold users' text.
type Explanation struct {
	Kind    string
	Example checker.Example
	// Cause is one sentence. Proven says that it names a cause, and not only the lack of one.
	Cause  string
	Proven bool
	// Advice says what to change, and Fix says it as configuration lines.
	Advice string
	Fix    []string
}

// upstream lists the anomalies whose effects look like others, before those others.
var upstream = []string{
	"lost-write", "aborted-read", "uncommitted-read", "torn-transaction", "duplicate-write", "write-reorder",
	"lost-delivery", "redelivery", "key-reorder", "total-reorder",
}

// Explain returns nil unless the verdict is a violation that has an example.
func Explain(r *checker.Result) *Explanation {
	rank := func(a checker.Anomaly) int {
		if a.Kind == "unseen" {
			return len(upstream) + 1
		}
		return (slices.Index(upstream, a.Kind) + len(upstream) + 1) % (len(upstream) + 1)
	}
	forbidden := slices.DeleteFunc(slices.Clone(r.Anomalies), func(a checker.Anomaly) bool { return a.Allowed || len(a.Examples) == 0 })
	if r.Verdict != checker.Violation || len(forbidden) == 0 {
		return nil
	}
	first := slices.MinFunc(forbidden, func(a, b checker.Anomaly) int { return rank(a) - rank(b) })
	for _, example := range first.Examples {
		if found := (evidence{r, example}).explain(first.Kind); found != nil {
			found.Kind, found.Example, found.Proven = first.Kind, example, true
			if group := (evidence{r, example}).consumer("name"); len(r.Price.Groups) > 1 && group != "" && found.aboutConsumers() {
				found.Advice = "In the group " + group + ": " + strings.ToLower(found.Advice[:1]) + found.Advice[1:]
			}
			return found
		}
	}
	nearFault := slices.IndexFunc(first.Examples, func(e checker.Example) bool { return len(e.Faults) > 0 })
	e := &Explanation{Kind: first.Kind, Example: first.Examples[max(nearFault, 0)], Cause: "The history does not show the cause."}
	if faults := e.Example.Faults; len(faults) > 0 {
		e.Cause = "The history does not show the cause; " + faults[0] + " was active then, which may be a coincidence."
	}
	return e
}

// evidence is one example, with the run around it.
type evidence struct {
	*checker.Result
	checker.Example
}

func (e evidence) explain(kind string) *Explanation {
	switch one, two := len(e.Records) >= 1, len(e.Records) >= 2; {
	case one && kind == "lost-write":
		return e.lostWrite(e.Records[0])
	case two && kind == "duplicate-write":
		return e.duplicateWrite(e.Records[0])
	case two && kind == "write-reorder":
		return e.writeReorder()
	case two && (kind == "key-reorder" || kind == "total-reorder"):
		return e.reorder(e.Records[0], e.Records[1])
	case one && kind == "lost-delivery":
		return e.lostDelivery(e.Records[0])
	case two && kind == "redelivery":
		return e.redelivery(e.Records[0], e.Records[1])
	case one && (kind == "aborted-read" || kind == "uncommitted-read"):
		return e.dirtyRead(e.Records[0])
	}
	return nil
}

func because(format string, args ...any) *Explanation {
	return &Explanation{Cause: fmt.Sprintf(format, args...)}
}

func (x *Explanation) then(advice string, fix ...string) *Explanation {
	x.Advice, x.Fix = advice, fix
	return x
}

func (x *Explanation) aboutConsumers() bool {
	return slices.ContainsFunc(x.Fix, func(line string) bool { return line == inConsumer || strings.HasPrefix(line, "consumers:") })
}

// The headings of a fix's lines.
const (
	inProducer = "# the producer's properties"
	inConsumer = "# the consumer's properties"
	inTopic    = "# the topic's configuration"
	inScenario = "# the scenario's keys"
)

func (e evidence) producer(name string) string { return e.Settings["producer"][name] }
func (e evidence) topic(name string) string {
	return cmp.Or(e.Settings["topic"][name], e.Settings["broker"][name])
}

// consumer returns a setting of the example's group.
func (e evidence) consumer(name string) string {
	var found map[string]string
	for _, scope := range slices.Sorted(maps.Keys(e.Settings)) {
		s := e.Settings[scope]
		if strings.HasPrefix(scope, "consumer") && strings.HasSuffix(e.Group, "-"+s["name"]) && len(s["name"]) > len(found["name"]) {
			found = s
		}
	}
	return found[name]
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func at(time *float64) float64 {
	if time == nil {
		return 0
	}
	return *time
}

// firings returns those that landed, were active at some time in a span, and are of one of these kinds.
func (e evidence) firings(from, to float64, kinds ...string) (found []checker.Firing) {
	for _, fault := range e.Result.Faults {
		for _, f := range fault.Firings {
			if f.Landed && f.Start <= to && from <= f.End && slices.Contains(kinds, f.Kind) {
				found = append(found, f)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b checker.Firing) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// changes returns those of a record's partition: its leaders if group is empty, and else its owners.
func (e evidence) changes(r checker.Record, group string) []checker.Change {
	return slices.DeleteFunc(slices.Clone(e.Timeline.Changes), func(c checker.Change) bool {
		return c.Topic != r.Topic || c.Partition != r.Partition || c.Group != group
	})
}
