package checker

import (
	"fmt"
	"sync"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const maxExamples = 3

// analysis is what all checks of one history share. They only read it.
type analysis struct {
	*facts.Facts
	policy   policy
	thorough bool
	// forbidden holds the policy's answer for each kind: for an instance with no excuse, and for one with.
	forbidden [anomaly.Count]struct{ plain, excused bool }
	// These are worked out once, by the first check that needs them.
	lateAppends  func() lateAppends
	losses       func() []loss
	lossy        func() []bool
	faults       func() []Fault
	writeOutages func() outages
	latencies    func() *latencies
	starved      func() [][2]int64
	brokerStops  func() []brokerStop
	// duties has an entry for each group that is an effect of the user's service.
	duties map[*facts.Group]*duty
}

func newAnalysis(f *facts.Facts, p policy, thorough bool) *analysis {
	a := &analysis{Facts: f, policy: p, thorough: thorough, duties: findDuties(f)}
	for kind := range anomaly.Count {
		a.forbidden[kind].plain = p.forbids(kind, false)
		a.forbidden[kind].excused = p.forbids(kind, true)
	}
	a.lateAppends = sync.OnceValue(a.findLateAppends)
	a.losses = sync.OnceValue(a.findLosses)
	a.lossy = sync.OnceValue(a.findLossy)
	a.faults = sync.OnceValue(func() []Fault { return tallyFaults(f) })
	a.writeOutages = sync.OnceValue(a.findWriteOutages)
	a.latencies = sync.OnceValue(a.findLatencies)
	a.brokerStops = sync.OnceValue(a.findBrokerStops)
	a.starved = sync.OnceValue(a.findStarved)
	return a
}

// check is one run of a checkSpec, and what it found.
type check struct {
	*analysis
	checkSpec
	examined int64
	// unit is what examined counts, if that is not records.
	unit string
	// of is how much there was to examine, if the check takes a sample.
	of            int64
	notApplicable string
	// unchecked names the part of the history that the check had to leave out, and says why.
	unchecked []string
	// vacuous says why the check could not have failed. If the claim needs the check, the run is inconclusive.
	vacuous string
	// split is a key that lies in several partitions, with no drain to keep its order.
	split string
	// incidents are failures that it saw, from which the run recovered.
	incidents []Incident
	// reasons say why the history cannot pass.
	reasons []string
	// found is indexed by kind, and by whether the claim allows it.
	found [anomaly.Count][2]finding
	pages map[string][]byte
}

type finding struct {
	count    int64
	examples []evidence
}

// evidence is an example before its records are described.
type evidence struct {
	summary string
	// time is when the anomaly came about, as nearly as the history says.
	time    int64
	records []recordRef
	events  []int64
	page    string
	// group is needed only where no record has a consumer.
	group string
	// output and state are those of an Example.
	output string
	state  *State
	// cause is set where the history's own events show one.
	cause *causes.Cause
}

// recordRef is a record that some evidence points to.
type recordRef struct {
	record int
	// in and row name the observation that matters, if one does.
	in  *facts.Observations
	row int
}

func recordOnly(record int) recordRef { return recordRef{record: record} }

func observedAt(in *facts.Observations, row int) recordRef { return recordRef{in.Record(row), in, row} }

// addAnomaly counts one instance. It calls example only for the first few.
func (c *check) addAnomaly(kind anomaly.Kind, excused bool, example func() evidence) {
	f := &c.found[kind][0]
	if forbidden := c.forbidden[kind]; !forbidden.plain || excused && !forbidden.excused {
		f = &c.found[kind][1]
	}
	f.count++
	if len(f.examples) < maxExamples {
		f.examples = append(f.examples, example())
	}
}

func (c *check) inconclusive(format string, args ...any) {
	c.reasons = append(c.reasons, fmt.Sprintf(format, args...))
}

// leaveUnchecked notes a part of the history that cannot show an anomaly, if the claim forbids it.
func (c *check) leaveUnchecked(kind anomaly.Kind, why string) {
	if c.policy.forbids(kind, false) {
		c.unchecked = append(c.unchecked, why)
	}
}

// text returns the string of a Name that a column holds.
func (a *analysis) text(name int64) string { return a.Text(history.Name(name)) }

// place names a partition.
func (a *analysis) place(partition int) string {
	p := a.Partitions[partition]
	if a.Header.Origin == history.OriginJepsen {
		return "key " + a.Text(p.Topic)
	}
	if a.Topics() > 1 {
		return fmt.Sprintf("partition %d of %s", p.ID, a.Text(p.Topic))
	}
	return fmt.Sprintf("partition %d", p.ID)
}

// where names the offset of an observation.
func (a *analysis) where(in *facts.Observations, row int) string {
	if in == &a.Processes {
		switch g := a.group(a.text(in.Group.At(row))); {
		case g == nil || g.Effect == nil:
		case g.Effect.Calls:
			return fmt.Sprintf("call %d of %s", in.Offset.At(row)+1, g.Effect.Source)
		case !in.InLog(row):
			return g.Effect.Source
		}
	}
	if !in.InLog(row) {
		return "the sink of " + a.text(in.Group.At(row))
	}
	return fmt.Sprintf("offset %d of %s", in.Offset.At(row), a.place(in.Partition.Int(row)))
}

// label names a record.
func (a *analysis) label(record int) string {
	key := a.text(a.Sends.Key.At(record))
	switch {
	case record >= a.Sent || key == "":
		return fmt.Sprintf("record %d", a.ID(record))
	case a.Imported() && a.Sends.Value.At(record) != 0:
		return fmt.Sprintf("value %d of key %s", a.Sends.Value.At(record), key)
	}
	return fmt.Sprintf("record %d of key %s", a.ID(record), key)
}

// withoutProcessing says whether the history has no group, and if so marks the check.
func (c *check) withoutProcessing() bool {
	switch {
	case len(c.Groups) > 0:
	case c.Imported():
		c.notApplicable = "this format does not record processing"
	default:
		c.notApplicable = "the workload has no consumer group"
	}
	return c.notApplicable != ""
}

// firstCopies calls visit for each first copy in a partition that was sent and not aborted, in order.
func (a *analysis) firstCopies(partition int, visit func(entry, record int)) {
	for _, row := range a.Log.Of(partition) {
		record := a.Entries.Record(int(row))
		if a.Log.IsFirst(int(row), record) && record < a.Sent && !a.Aborted(record) {
			visit(int(row), record)
		}
	}
}
