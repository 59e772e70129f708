package checker

import (
	"fmt"
	"sync"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const maxExamples = 3

// trial is what all checks of one history share. They only read it.
type trial struct {
	*facts.Facts
	policy   policy
	thorough bool
	// losses and lossy are worked out once, by the first check that needs them.
	losses func() []loss
	lossy  func() []bool
}

func newTrial(f *facts.Facts, p policy, thorough bool) *trial {
	t := &trial{Facts: f, policy: p, thorough: thorough}
	t.losses = sync.OnceValue(t.findLosses)
	t.lossy = sync.OnceValue(t.findLossy)
	return t
}

// inquiry is one check's run, and what it found.
type inquiry struct {
	*trial
	check
	examined int64
	// unit is what examined counts, if that is not records.
	unit string
	// of is how much there was to examine, if the check takes a sample.
	of            int64
	notApplicable string
	// unchecked names the part of the history that the check had to leave out, and says why.
	unchecked []string
	// blind says why the check could not have failed. That is a doubt if the claim needs the check.
	blind string
	// split is a key that lies in several partitions, with no drain to keep its order.
	split string
	// incidents are what it saw go wrong and be mended.
	incidents []Incident
	// doubts are reasons why the history cannot pass.
	doubts []string
	// found is indexed by kind, and by whether the claim allows it.
	found [anomaly.Count][2]finding
	pages map[string][]byte
}

type finding struct {
	count    int64
	examples []clue
}

// clue is an example before its records are described.
type clue struct {
	summary string
	// time is when the anomaly came about, as nearly as the history says.
	time   int64
	roles  []role
	events []int64
	page   string
	// group is needed only where no role has a consumer.
	group string
}

// role is a record's part in a clue.
type role struct {
	record int
	// in and row name the sighting that matters, if one does.
	in  *facts.Sightings
	row int
}

func (t *trial) whole(record int) role { return role{record: record} }

func sighted(in *facts.Sightings, row int) role { return role{in.Record(row), in, row} }

// note counts one instance. It calls example only for the first few.
func (q *inquiry) note(kind anomaly.Kind, excused bool, example func() clue) {
	f := &q.found[kind][0]
	if !q.policy.forbids(kind, excused) {
		f = &q.found[kind][1]
	}
	f.count++
	if len(f.examples) < maxExamples {
		f.examples = append(f.examples, example())
	}
}

func (q *inquiry) doubt(format string, args ...any) {
	q.doubts = append(q.doubts, fmt.Sprintf(format, args...))
}

// leaveUnchecked notes a part of the history that cannot show an anomaly, if the claim forbids it.
func (q *inquiry) leaveUnchecked(kind anomaly.Kind, why string) {
	if q.policy.forbids(kind, false) {
		q.unchecked = append(q.unchecked, why)
	}
}

// text returns the string of a Name that a column holds.
func (t *trial) text(name int64) string { return t.Text(history.Name(name)) }

// place names a partition.
func (t *trial) place(partition int) string {
	p := t.Partitions[partition]
	if t.Header.Origin == history.OriginJepsen {
		return "key " + t.Text(p.Topic)
	}
	for _, other := range t.Partitions {
		if other.Topic != p.Topic {
			return fmt.Sprintf("partition %d of %s", p.ID, t.Text(p.Topic))
		}
	}
	return fmt.Sprintf("partition %d", p.ID)
}

// where names the offset of a sighting.
func (t *trial) where(in *facts.Sightings, row int) string {
	if !in.InLog(row) {
		return "the sink of " + t.text(in.Group.At(row))
	}
	return fmt.Sprintf("offset %d of %s", in.Offset.At(row), t.place(in.Partition.Int(row)))
}

// label names a record.
func (t *trial) label(record int) string {
	key := t.text(t.Sends.Key.At(record))
	switch {
	case record >= t.Sent || key == "":
		return fmt.Sprintf("record %d", t.ID(record))
	case t.Imported() && t.Sends.Value.At(record) != 0:
		return fmt.Sprintf("value %d of key %s", t.Sends.Value.At(record), key)
	}
	return fmt.Sprintf("record %d of key %s", t.ID(record), key)
}

// withoutProcessing says whether the history has no group, and if so marks the check.
func (q *inquiry) withoutProcessing() bool {
	switch {
	case len(q.Groups) > 0:
	case q.Imported():
		q.notApplicable = "this format does not record processing"
	default:
		q.notApplicable = "the workload has no consumer group"
	}
	return q.notApplicable != ""
}

// firstCopies calls visit for each first copy in a partition that was sent and not aborted, in order.
func (t *trial) firstCopies(partition int, visit func(entry, record int)) {
	for _, row := range t.Log.Of(partition) {
		if record := t.Entries.Record(int(row)); t.Log.First(record) == int(row) && record < t.Sent && !t.Aborted(record) {
			visit(int(row), record)
		}
	}
}
