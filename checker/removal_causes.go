package checker

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
)

// These causes rest on what Ordeal saw of the cluster, and not on the plan, so they hold whoever did the deed.

func newCause(code causes.Code, format string, args ...any) *causes.Cause {
	return &causes.Cause{Code: code, Summary: fmt.Sprintf(format, args...)}
}

// kafkaGroup returns the id in Kafka of a group, which may be one of a service's effects.
func kafkaGroup(g *facts.Group) string {
	if g.Effect != nil {
		return g.Effect.Group
	}
	return g.Name
}

// noticed returns the first event of a type that fits, and that may have come about within a span of time.
func (a *analysis) noticed(t history.Type, from, to int64, fits func(*facts.Event) bool) *facts.Event {
	for i := range a.Others {
		if e := &a.Others[i]; e.Type == t && e.Time.Microseconds() >= from && e.Began.Microseconds() <= to && fits(e) {
			return e
		}
	}
	return nil
}

func (a *analysis) recreation(topic history.Name, from, to int64) *facts.Event {
	return a.noticed(history.TopicRecreated, from, to, func(e *facts.Event) bool { return e.Topic == topic })
}

func (a *analysis) offsetDeletion(g *facts.Group, partition int, from, to int64) *facts.Event {
	return a.noticed(history.OffsetDeleted, from, to, func(e *facts.Event) bool {
		return a.Text(e.Group) == kafkaGroup(g) && a.PartitionOf(e) == partition
	})
}

func (a *analysis) lostWithTopic(record int) *causes.Cause {
	e := a.recreation(history.Name(a.Sends.Topic.At(record)), a.Sends.Time.At(record), facts.Never)
	if e == nil {
		return nil
	}
	return newCause(causes.TopicRecreated,
		"The topic was deleted and recreated by %.2f s, and its records went with it.", e.Time.Seconds())
}

// whyRepeated takes two rows of Processes.
func (a *analysis) whyRepeated(g *facts.Group, first, again int) *causes.Cause {
	entry := a.Log.First(a.Processes.Record(again))
	if entry < 0 {
		return nil
	}
	partition := a.Entries.Partition.Int(entry)
	e := a.offsetDeletion(g, partition, a.Processes.Time.At(first), a.Processes.Time.At(again))
	if e == nil {
		return nil
	}
	return newCause(causes.OffsetsDeleted, "The group's committed offset in %s was deleted, or expired, by %.2f s, "+
		"so the next consumer started at the beginning.", a.place(partition), e.Time.Seconds())
}

// whyUndelivered explains an entry that a group never processed.
func (a *analysis) whyUndelivered(g *facts.Group, entry int) *causes.Cause {
	if cause := a.whyArchived(g, entry); cause != nil {
		return cause
	}
	record := a.Entries.Record(entry)
	partition := a.Entries.Partition.Int(entry)
	if a.keptBy(g, partition).Has(record) {
		return nil
	}
	p := &a.Partitions[partition]
	before, passed := a.gapAround(g, entry)
	if e := a.offsetDeletion(g, partition, before, passed); e != nil && a.recreation(p.Topic, before, passed) == nil {
		return newCause(causes.OffsetsDeleted, "The group's committed offset in %s was deleted, or expired, by "+
			"%.2f s, so the next consumer started at the end.", a.place(partition), e.Time.Seconds())
	}
	if kept, gone := p.Removal(a.Entries.Offset.At(entry)); gone != facts.Never && kept < passed {
		return a.whyStartPassed(record, partition, kept, gone)
	}
	if e := a.recreation(p.Topic, before, passed); e != nil {
		return newCause(causes.TopicRecreated, "The topic was deleted and recreated by %.2f s, and the group did not "+
			"start at the beginning of the new one.", e.Time.Seconds())
	}
	kept := risk.TombstoneRetention(a.Header)
	if p.Compacted && a.Tombstone(record) && passed-a.Sends.Time.At(record) >= kept.Microseconds() {
		return newCause(causes.TombstoneExpired, "The group came to the tombstone %s after it was sent, and "+
			"tombstones are kept for %s, so it never learned that the key was deleted.",
			span(passed-a.Sends.Time.At(record)), kept)
	}
	return nil
}

// gapAround returns when a group first processed a record beyond an entry, and when it had last processed a new one
// below it.
func (a *analysis) gapAround(g *facts.Group, entry int) (before, passed int64) {
	partition, offset := a.Entries.Partition.At(entry), a.Entries.Offset.At(entry)
	for _, row := range g.Firsts {
		other := a.Log.First(a.Processes.Record(int(row)))
		switch time := a.Processes.Time.At(int(row)); {
		case other < 0 || a.Entries.Partition.At(other) != partition:
		case a.Entries.Offset.At(other) > offset:
			return before, time
		default:
			before = time
		}
	}
	return before, a.End
}

// whyStartPassed explains a record that left its log between two times.
func (a *analysis) whyStartPassed(record, partition int, kept, gone int64) *causes.Cause {
	age := gone - a.Sends.Time.At(record)
	retention, limited := risk.Retention(a.Header)
	const unread = ", before the group had read it."
	switch code := a.remover(age, kept, gone); {
	case code == causes.ClockJump:
		return newCause(code,
			"A broker's clock was ahead, so retention removed the record from %s when it was only %s "+
				"old, and not %s"+unread, a.place(partition), span(age), retention)
	case code == causes.LogTrimmed:
		return newCause(code, "The log of %s was trimmed by %.2f s: a DeleteRecords request, and not retention, "+
			"removed the record"+unread, a.place(partition), seconds(gone))
	case limited && age >= retention.Microseconds():
		return newCause(code, "The retention is %s, and it removed the record from %s by %.2f s"+unread,
			retention, a.place(partition), seconds(gone))
	}
	return newCause(causes.Retention, "The retention is %d bytes, and it removed the record from %s by %.2f s"+unread,
		risk.RetentionBytes(a.Header), a.place(partition), seconds(gone))
}

// remover says what took a record of at most some age from the start of its log, between two times.
func (a *analysis) remover(age, from, to int64) causes.Code {
	retention, limited := risk.Retention(a.Header)
	switch {
	case a.firedBetween(history.TrimsLog, from, to):
		return causes.LogTrimmed
	case limited && age >= retention.Microseconds():
		return causes.Retention
	case limited && a.firedBetween(history.SkewsClock, from, to):
		return causes.ClockJump
	case a.mayOutgrow(risk.RetentionBytes(a.Header)):
		return causes.Retention
	}
	return causes.LogTrimmed
}

// mayOutgrow says whether all the records together can have filled a partition up to a limit.
func (a *analysis) mayOutgrow(bytes int) bool {
	const overhead = 200 // of a record that has a batch and a marker to itself
	size, err := strconv.Atoi(a.Header.Setting(history.RoleProducer, "record-size"))
	return bytes >= 0 && (err != nil || a.Sent*(size+overhead) >= bytes)
}

// firedBetween says whether a fault with a trait was active at some time in a span.
func (a *analysis) firedBetween(trait history.Trait, from, to int64) bool {
	active := map[uint64]bool{}
	for i := range a.Others {
		switch e := &a.Others[i]; {
		case a.Starts(&e.Event, trait) && e.Time.Microseconds() <= to:
			active[e.Op] = true
		case e.Type == history.FaultEnd && e.Time.Microseconds() < from:
			delete(active, e.Op)
		}
	}
	return len(active) > 0
}

// lastLeadersAbsence returns a partition's last leader, and its first time out of the in-sync replicas that had not
// ended by some time.
func (a *analysis) lastLeadersAbsence(partition int, after int64) (leader int32, from, to int64) {
	var samples []*facts.Event
	for i := range a.Others {
		if e := &a.Others[i]; e.Type == history.Leader && a.PartitionOf(e) == partition {
			samples = append(samples, e)
			leader = int32(e.Value)
		}
	}
	from = -1
	for _, e := range samples {
		inSync := slices.Contains(history.ParseReplicas(a.Text(e.Text)), leader)
		switch now := e.Time.Microseconds(); {
		case !inSync && from < 0:
			from = now
		case inSync && from >= 0 && now > after:
			return leader, from, now
		case inSync:
			from = -1
		}
	}
	return leader, 0, 0
}

// findDeletions lists what an operator may have done, whether or not it broke the claim.
func (a *analysis) findDeletions() []incident {
	recreated := incident{Incident{Kind: "topic-recreated"}}
	deleted := incident{Incident{Kind: "offsets-deleted"}}
	trimmed := incident{Incident{Kind: "log-trimmed"}}
	for i := range a.Others {
		switch e := &a.Others[i]; e.Type {
		case history.TopicRecreated:
			recreated.add(e.Time.Microseconds(), a.Text(e.Topic)+" was deleted and created again")
		case history.OffsetDeleted:
			deleted.add(e.Time.Microseconds(), fmt.Sprintf("the committed offset of %s in %s was deleted, or expired",
				a.Text(e.Group), a.place(a.PartitionOf(e))))
		}
	}
	for partition, p := range a.Partitions {
		var last facts.StartSample
		for _, s := range p.Starts {
			if below := a.Search(partition, s.Offset); s.Offset > last.Offset && below > 0 {
				newest := a.Entries.Record(int(a.Log.Of(partition)[below-1]))
				if a.remover(s.Time-a.Sends.Time.At(newest), last.Began, s.Time) == causes.LogTrimmed {
					trimmed.add(s.Time,
						fmt.Sprintf("the log of %s was trimmed to offset %d", a.place(partition), s.Offset))
				}
			}
			last = facts.StartSample{Offset: max(last.Offset, s.Offset), Began: s.Began}
		}
	}
	return []incident{recreated, deleted, trimmed}
}
