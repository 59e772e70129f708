package explain

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

type partition struct {
	topic  history.Name
	number int32
}

func (p partition) compare(q partition) int {
	return cmp.Or(cmp.Compare(p.topic, q.topic), cmp.Compare(p.number, q.number))
}

// event has its place in the history, which orders those of one time.
type event struct {
	history.Event
	position int64
}

// follower keeps, of a history's events, those that may concern its records.
type follower struct {
	query Query
	// followed holds the records, each with the topic that it was sent to. mayFollow spares most events that lookup.
	followed  map[uint64]history.Name
	mayFollow [1 << 16]bool

	// events are the records' own.
	events []event
	// Which of these concern the records is known only at the end.
	commits, produces, members, faults []event
	// openCommits finds a Commit by its Op, until it has ended.
	openCommits map[uint64]int

	position int64
	// ofKey counts the key's records, taken those that are followed, and next is the first that the limit left out.
	ofKey, taken int
	next         uint64

	// These are for naming what exists.
	firstID, lastID uint64
	seenKeys        []bool
	// hasFinalRead says that the history can show which records the log kept.
	hasFinalRead bool
}

func newFollower(q Query, ids []uint64) *follower {
	f := &follower{
		query: q, followed: map[uint64]history.Name{}, openCommits: map[uint64]int{},
	}
	for _, id := range ids {
		f.add(id, 0)
	}
	return f
}

func (f *follower) add(id uint64, topic history.Name) {
	f.followed[id] = topic
	f.mayFollow[uint16(id)] = true
}

func (f *follower) follows(id uint64) bool {
	if id == 0 || !f.mayFollow[uint16(id)] {
		return false
	}
	_, followed := f.followed[id]
	return followed
}

func (f *follower) take(r *history.Reader, e *history.Event) {
	f.position++
	keep := func(into *[]event) { *into = append(*into, event{*e, f.position}) }
	switch e.Type {
	case history.Send:
		f.choose(r, e)
	case history.Commit:
		f.openCommits[e.Op] = len(f.commits)
		e.Outcome = history.Unknown
		keep(&f.commits)
	case history.Committed:
		if i, open := f.openCommits[e.Op]; open {
			f.commits[i].Outcome, f.commits[i].Text = e.Outcome, e.Text
			delete(f.openCommits, e.Op)
		}
	case history.WireCommit:
		keep(&f.commits)
	case history.WireProduce:
		keep(&f.produces)
	case history.Assign, history.Revoke, history.Seek, history.Crash, history.Terminate:
		keep(&f.members)
	case history.FaultStart, history.FaultProof, history.FaultEnd:
		keep(&f.faults)
	case history.TxnEnd:
		keep(&f.members) // a commit in the transaction may be chosen later
	case history.ReadEnd:
		f.hasFinalRead = true
	case history.State:
		if f.query.Key != nil && r.Text(e.Key) == *f.query.Key {
			keep(&f.events)
		}
	}
	if f.follows(e.ID) {
		if e.Type == history.Sent {
			e.Topic = f.followed[e.ID]
		}
		keep(&f.events)
	}
}

// choose follows a record that is sent if it is the key's, or is made from one that is followed.
func (f *follower) choose(r *history.Reader, send *history.Event) {
	f.firstID = min(cmp.Or(f.firstID, send.ID), send.ID)
	f.lastID = max(f.lastID, send.ID)
	if missing := int(send.Key) + 1 - len(f.seenKeys); missing > 0 {
		f.seenKeys = append(f.seenKeys, make([]bool, missing)...)
	}
	f.seenKeys[send.Key] = true
	if f.follows(send.ID) || f.follows(send.Source) {
		f.add(send.ID, send.Topic)
		return
	}
	if f.query.Key == nil || send.Source != 0 || r.Text(send.Key) != *f.query.Key {
		return
	}
	f.ofKey++
	switch {
	case send.ID < f.query.From:
	case f.taken < f.query.Limit:
		f.taken++
		f.add(send.ID, send.Topic)
	default:
		f.next = min(cmp.Or(f.next, send.ID), send.ID)
	}
}

// placesRecord says whether an event shows a record at an offset.
func placesRecord(e *history.Event) bool {
	switch e.Type {
	case history.Sent, history.Poll, history.Process, history.Read, history.Output:
		return e.ID != 0 && e.Offset >= 0 && e.Partition >= 0
	}
	return false
}

// places holds the sorted offsets at which the records were seen.
type places map[partition][]int64

func placesOf(events []event) places {
	all := places{}
	for _, e := range events {
		if placesRecord(&e.Event) {
			at := partition{e.Topic, e.Partition}
			all[at] = append(all[at], e.Offset)
		}
	}
	for _, offsets := range all {
		slices.Sort(offsets)
	}
	return all
}

// within says whether a record is in an event's partition, at from or later and before to.
func (all places) within(e event, from, to int64) bool {
	offsets := all[partition{e.Topic, e.Partition}]
	i, _ := slices.BinarySearch(offsets, from)
	return i < len(offsets) && offsets[i] < to
}
