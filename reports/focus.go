package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
)

// partition names one partition of a topic.
type partition struct {
	topic string
	id    int32
}

func partitionOf(r checker.Record) partition { return partition{r.Topic, r.Partition} }

// followed is a record of an example. Its place is always the one from which it was read, although the result has the
// place of its effect if that is in a service's output.
type followed struct {
	checker.Record
	// output is where a service's effect stands: "call 7" or "partition 1, offset 3".
	output string
	// unordered says that its effect is in no log, so that Processed is only when Ordeal found it.
	unordered bool
}

// name is that of the workload's record, also for one that was made from it. It is the name in the example's summary.
func (f followed) name() string {
	if f.Value != 0 {
		return fmt.Sprintf("value %d", f.Value)
	}
	return fmt.Sprintf("record %d", f.first().ID)
}

// first returns the workload's record that f is, or was made from.
func (f followed) first() checker.Record { return *cmp.Or(f.Origin, &f.Record) }

func follow(r *checker.Result, e checker.Example) (all []followed) {
	for _, record := range e.Records {
		f := followed{Record: record}
		for _, g := range r.Groups {
			if g.Name == e.Group && g.Effect != nil && record.Processed != nil {
				f.placeEffect(g)
			}
		}
		isInput := func(s causes.Step) bool { return s.Kind == causes.StepInput && s.Record == record.ID }
		if i := slices.IndexFunc(e.Trail, isInput); i >= 0 && e.Trail[i].At != nil {
			at := e.Trail[i].At
			f.Topic, f.Partition, f.Offset = at.Topic, at.Partition, at.Offset
		}
		all = append(all, f)
	}
	return all
}

// placeEffect moves a place in a service's output from the record to its effect.
func (f *followed) placeEffect(g history.Group) {
	f.unordered = g.Output == ""
	if f.unordered || f.Topic != g.Output || f.Offset < 0 {
		return
	}
	f.output = fmt.Sprintf("partition %d, offset %d", f.Partition, f.Offset)
	if g.Effect.Calls {
		f.output = fmt.Sprintf("call %d", f.Offset+1)
	}
	f.Topic, f.Partition, f.Offset = "", history.NoPartition, history.NoOffset
}

// digits is how many decimals tell apart the times of two records that are close.
func digits(records []followed) int {
	near := func(a, b *float64) bool { return a != nil && b != nil && *a != *b && math.Abs(*a-*b) < 0.002 }
	if len(records) > 1 && near(records[0].Processed, records[1].Processed) {
		return 6
	}
	return 3
}

// inLogs returns each copy of the records once, with an origin before what was made from it.
func inLogs(records []followed) (copies []checker.Record) {
	for _, f := range records {
		for _, record := range []checker.Record{f.first(), f.Record} {
			same := func(c checker.Record) bool {
				return c.ID == record.ID && partitionOf(c) == partitionOf(record) && c.Offset == record.Offset
			}
			if i := slices.IndexFunc(copies, same); i >= 0 {
				copies[i] = record // of two processings, the later shows how long it took
			} else if record.Partition >= 0 {
				copies = append(copies, record)
			}
		}
	}
	return copies
}

// placeNames names the partitions of an example.
type placeNames struct {
	// keys is for a history of Jepsen's, which calls each log a key.
	keys bool
	// topics says that the example has several.
	topics bool
}

func namePlaces(r *checker.Result, records []followed) placeNames {
	copies := inLogs(records)
	return placeNames{
		keys:   r.Format == history.OriginJepsen,
		topics: slices.ContainsFunc(copies, func(c checker.Record) bool { return c.Topic != copies[0].Topic }),
	}
}

// short leaves the topic out.
func (n placeNames) short(p partition) string {
	if n.keys {
		return "key " + p.topic
	}
	return fmt.Sprintf("partition %d", p.id)
}

// topic returns "" unless it is needed beside the short name.
func (n placeNames) topic(p partition) string { return when(n.topics && !n.keys, p.topic) }

func (n placeNames) of(p partition) string { return joined(" of ", n.short(p), n.topic(p)) }

// focus is what the examples of a violation are about. Where a page cannot show all, it shows these first.
type focus struct {
	partitions      []partition
	keys, consumers []string
	groups          []string
	firings         []checker.Firing
}

// focusOf starts with the explained example. x may be nil.
func focusOf(r *checker.Result, x *explanationView) (f focus) {
	if x == nil {
		return f
	}
	f.firings = x.Story.firings
	examples := []checker.Example{x.example}
	for _, a := range r.Anomalies {
		if r.Breaks(a) {
			examples = append(examples, a.Examples...)
		}
	}
	for _, e := range examples {
		f.groups = append(f.groups, e.Group)
		for _, record := range inLogs(follow(r, e)) {
			f.partitions = append(f.partitions, partitionOf(record))
		}
		for _, record := range e.Records {
			f.partitions = append(f.partitions, partitionOf(record))
			f.keys = append(f.keys, record.Key)
			f.consumers = append(f.consumers, record.Consumer)
		}
	}
	return f
}

// blames says whether an example is in a partition, and about a group unless that is empty.
func (f focus) blames(p partition, group string) bool {
	ofGroup := group == "" || slices.Contains(f.groups, group) || slices.Contains(f.groups, "")
	return ofGroup && slices.Contains(f.partitions, p)
}

// rank sorts the partitions that it blames before all others.
func (f focus) rank(p partition, group string) int {
	if !f.blames(p, group) {
		return len(f.partitions)
	}
	return slices.Index(f.partitions, p)
}

func (f focus) hasFiring(g checker.Firing) bool { return containsFiring(f.firings, g) }

func containsFiring(all []checker.Firing, g checker.Firing) bool {
	return slices.ContainsFunc(all, func(f checker.Firing) bool {
		return f.Kind == g.Kind && f.Target == g.Target && f.Start == g.Start
	})
}

// rank sorts what is among the first before all else, in their order.
func rank[T comparable](first []T, item T) int {
	if i := slices.Index(first, item); i >= 0 {
		return i
	}
	return len(first)
}
