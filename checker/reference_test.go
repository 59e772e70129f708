package checker

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// reference is the definitions of docs/guarantees.md, as slow loops over the events. It shares no
// code with the checker. It leaves out stalls and stale reads, which need times.
type reference struct {
	header history.Header
	by     map[history.Type][]at
	// log holds the entries in order, and firsts the first copies of records that count.
	log, firsts []at
	found       map[string]int64
	// known holds every record that is known to have been at some place, and removed the part of it that is in log
	// although the final read lacks it.
	known, removed []at
}

// at is an event and its position.
type at struct {
	history.Event
	i int
}

const never = 1 << 30

func samePartition(a, b at) bool { return a.Topic == b.Topic && a.Partition == b.Partition }

func some(events []at, fits func(at) bool) bool { return slices.ContainsFunc(events, fits) }

func first(events []at, fits func(at) bool) at {
	if i := slices.IndexFunc(events, fits); i >= 0 {
		return events[i]
	}
	return at{i: never}
}

func last(events []at, fits func(at) bool) at {
	events = slices.Clone(events)
	slices.Reverse(events)
	return first(events, fits)
}

func withID(id uint64) func(at) bool { return func(e at) bool { return e.ID == id } }

func (r *reference) send(id uint64) at { return first(r.by[history.Send], withID(id)) }
func (r *reference) end(id uint64) at  { return first(r.by[history.Sent], withID(id)) }
func (r *reference) ok(id uint64) bool { return r.end(id).Outcome == history.OK }

func (r *reference) txnEvent(t history.Type, txn uint64) at {
	return first(r.by[t], func(e at) bool { return e.Txn == txn })
}

func (r *reference) commit(txn uint64) int {
	if end := r.txnEvent(history.TxnEnd, txn); end.Outcome == history.OK {
		return min(end.i, r.txnEvent(history.TxnCommit, txn).i)
	}
	return r.txnEvent(history.TxnCommit, txn).i
}

func (r *reference) reported(txn uint64) history.Outcome {
	switch {
	case txn == 0:
		return history.OK
	case r.txnEvent(history.TxnAbort, txn).i != never && r.commit(txn) == never:
		return history.Fail
	}
	return cmp.Or(r.txnEvent(history.TxnEnd, txn).Outcome, history.Unknown)
}

func (r *reference) actual(txn uint64) history.Outcome {
	sends := r.by[history.Send]
	switch {
	case r.reported(txn) != history.Unknown:
		return r.reported(txn)
	case r.commit(txn) == never:
		return history.Fail
	case some(sends, func(s at) bool { return s.Txn == txn && some(r.log, withID(s.ID)) }):
		return history.OK
	case some(sends, func(s at) bool { return s.Txn == txn && r.absent(s, s.i) }):
		return history.Fail
	}
	return history.Unknown
}

func (r *reference) aborted(id uint64) bool {
	return r.end(id).Outcome == history.Fail || r.reported(r.send(id).Txn) == history.Fail
}

func (r *reference) acked(s at) int {
	switch {
	case !r.ok(s.ID) || r.reported(s.Txn) != history.OK:
		return never
	case s.Txn == 0:
		return r.end(s.ID).i
	}
	return max(r.end(s.ID).i, r.txnEvent(history.TxnEnd, s.Txn).i)
}

func (r *reference) precedes(a, b at) bool {
	return r.ok(a.ID) && (a.Client == b.Client && a.Seq < b.Seq || r.end(a.ID).Offset >= 0 && r.acked(a) < b.i)
}

func (r *reference) root(id uint64) uint64 {
	if source := r.send(id).Source; source != 0 {
		return r.root(source)
	}
	return id
}

// partitions returns an event for each partition of a topic that the history names, in that order.
func (r *reference) partitions(topic history.Name) (all []at) {
	for _, e := range r.by[0] {
		if e.Type == history.Sent && e.Partition >= 0 {
			e.Topic = r.send(e.ID).Topic
		}
		if e.Topic == topic && e.Type != history.Send && !some(all, func(p at) bool { return samePartition(p, e) }) {
			all = append(all, e)
		}
	}
	return all
}

func (r *reference) logEnd(p at) at {
	return last(r.by[history.LogEnd], func(e at) bool { return samePartition(e, p) })
}

func (r *reference) final(p at) bool {
	return r.logEnd(p).i != never || some(r.by[history.Read], func(e at) bool { return samePartition(e, p) })
}

// completeBefore says whether a topic was read to end offsets that were all taken after a position.
func (r *reference) completeBefore(topic history.Name, position int) bool {
	partitions := r.partitions(topic)
	return len(partitions) > 0 && !some(partitions, func(p at) bool {
		end := r.logEnd(p)
		reached := some(r.by[history.ReadEnd], func(e at) bool { return samePartition(e, p) && e.Offset >= end.Offset })
		return end.i == never || end.i < position || !reached
	})
}

func (r *reference) absent(s at, position int) bool {
	return !some(r.log, withID(s.ID)) && r.completeBefore(s.Topic, position) && !r.mayHaveGoneUnseen(s)
}

func (r *reference) readable(e at) bool {
	s := r.send(e.ID)
	return s.i != never && !r.aborted(e.ID) && (r.reported(s.Txn) == history.OK || r.final(e))
}

// count notes the distinct values that some events give.
func count[K comparable](r *reference, kind string, events []at, value func(at) (K, bool)) {
	seen := map[K]bool{}
	for _, e := range events {
		if k, counts := value(e); counts && !seen[k] {
			seen[k] = true
			r.found[kind]++
		}
	}
}

func referenceCounts(h history.Header, events []history.Event) map[string]int64 {
	r := &reference{header: h, by: map[history.Type][]at{}, found: map[string]int64{}}
	for i, e := range events {
		r.by[0] = append(r.by[0], at{e, i})
		r.by[e.Type] = append(r.by[e.Type], at{e, i})
	}
	partitions := slices.Concat(r.partitions(mainTopic), r.partitions(outTopic))
	slices.SortFunc(partitions, func(a, b at) int { return a.i - b.i })
	r.findRemoved()
	for _, p := range partitions {
		from := history.Poll
		entries := []at(nil)
		if r.final(p) {
			from = history.Read
		}
		for _, e := range slices.Concat(r.by[from], r.removed) {
			if samePartition(e, p) {
				entries = append(entries, e)
			}
		}
		slices.SortStableFunc(entries, func(a, b at) int { return cmp.Compare(a.Offset, b.Offset) })
		r.log = append(r.log, entries...)
	}
	for _, e := range r.log {
		if first(r.log, withID(e.ID)).i == e.i && r.send(e.ID).i != never && !r.aborted(e.ID) {
			r.firsts = append(r.firsts, e)
		}
	}
	r.writes()
	r.reads()
	r.transactions()
	r.deletedKeys()
	r.accepts()
	for _, name := range []history.Name{mainGroup, outGroup} {
		r.group(name)
	}
	return r.found
}

func (r *reference) writes() {
	sends := r.by[history.Send]
	polls := r.by[history.Poll]
	count(r, "lost-write", sends, func(s at) (int, bool) {
		promised := r.acked(s)
		if promised == never && !r.aborted(s.ID) && r.reported(s.Txn) == history.OK {
			promised = first(polls, withID(s.ID)).i
		}
		return s.i, promised != never && r.absent(s, promised)
	})
	count(r, "unseen", sends, func(s at) (int, bool) {
		read := some(r.log, withID(s.ID)) || some(polls, withID(s.ID))
		return s.i, r.acked(s) != never && !r.absent(s, r.acked(s)) && !read
	})
	count(r, "duplicate-write", r.log, func(a at) (uint64, bool) {
		return a.ID, r.send(a.ID).i != never && some(r.log, func(b at) bool {
			return a.ID == b.ID && (a.Offset != b.Offset || !samePartition(a, b))
		})
	})
	behind := func(kind string, overtakes func(late, early at) bool) {
		count(r, kind, r.firsts, func(a at) (int, bool) {
			return a.i, r.ok(a.ID) && some(r.firsts, func(b at) bool {
				return samePartition(a, b) && b.Offset < a.Offset && overtakes(r.send(a.ID), r.send(b.ID))
			})
		})
	}
	behind("write-reorder", func(a, b at) bool { return a.Client == b.Client && a.Seq < b.Seq })
	behind("not-linearizable", func(a, b at) bool { return r.end(a.ID).Offset >= 0 && r.end(a.ID).i < b.i })
	count(r, "key-split", sends, func(a at) ([2]history.Name, bool) {
		home := first(r.log, withID(a.ID))
		return [2]history.Name{home.Topic, a.Key}, home.i != never && some(sends, func(b at) bool {
			other := first(r.log, withID(b.ID))
			return a.Key == b.Key && other.Topic == home.Topic && other.Partition != home.Partition
		})
	})
	placed := slices.Concat(r.log, polls, r.by[history.Process])
	for _, e := range r.by[history.Sent] {
		e.Topic = r.send(e.ID).Topic
		if e.Outcome == history.OK && e.Offset >= 0 {
			placed = append(placed, e)
		}
	}
	count(r, "offset-conflict", placed, func(a at) ([3]int64, bool) {
		here := func(b at) bool { return samePartition(a, b) && a.Offset == b.Offset }
		moved := !some(r.log, here) && some(r.log, withID(a.ID)) && r.completeBefore(a.Topic, 0)
		shared := some(placed, func(b at) bool { return here(b) && a.ID != b.ID })
		return [3]int64{int64(a.Topic), int64(a.Partition), a.Offset}, moved || shared
	})
}

func (r *reference) reads() {
	polls := r.by[history.Poll]
	observed := slices.Concat(polls, r.by[history.Process], r.by[history.Read], r.by[history.LiveRead])
	count(r, "phantom", observed, func(e at) (uint64, bool) {
		s := r.send(e.ID)
		return e.ID, s.i > e.i || s.Topic != e.Topic || e.Sum != 0 && s.Sum != e.Sum
	})
	for _, e := range polls {
		since := -1
		for _, o := range r.by[0][:e.i] {
			aborts := o.Type == history.TxnAbort || o.Type == history.TxnEnd && o.Outcome != history.OK
			resets := aborts || o.Type == history.Crash || o.Type == history.Assign && samePartition(o, e)
			if o.Client == e.Client && resets {
				since = o.i
			}
		}
		before := func(o at) bool { return o.Client == e.Client && samePartition(o, e) && o.i > since && o.i < e.i }
		nextPoll := first(polls, func(o at) bool { return o.i > e.i && o.Client == e.Client && o.Op != e.Op }).i
		previous := last(polls, before)
		switch {
		case previous.i == never, e.Key == sharedKey:
		case e.Offset <= previous.Offset:
			r.found["poll-rewind"]++
		case some(r.log, func(l at) bool {
			return samePartition(l, e) && l.Offset < e.Offset && r.readable(l) && !some(polls, func(o at) bool {
				laterInPoll := o.Client == e.Client && samePartition(o, e) && o.i > e.i && o.i < nextPoll
				return before(o) && o.Offset >= l.Offset || laterInPoll && o.Offset == l.Offset
			}) && r.surelyThereAt(l, e.i)
		}):
			r.found["poll-skip"]++
		}
	}
	count(r, "dual-owner", r.by[history.Assign], func(b at) (int, bool) {
		return b.i, some(r.by[history.Assign], func(a at) bool {
			return a.i < b.i && a.Client != b.Client && samePartition(a, b) && a.Value == b.Value &&
				!some(r.by[history.Crash], func(c at) bool { return c.Client == a.Client && a.i < c.i && c.i < b.i })
		})
	})
}

func (r *reference) transactions() {
	sends := r.by[history.Send]
	read := slices.Concat(r.by[history.Poll], r.by[history.Process], r.by[history.Read])
	for _, e := range r.removed {
		if e.Type == history.LiveRead {
			read = append(read, e)
		}
	}
	early := func(e at) bool {
		txn := r.send(e.ID).Txn
		return txn != 0 && (e.i < r.commit(txn) || e.Type == history.Poll && e.Txn == txn)
	}
	// A record counts once. Where its transaction is known to have failed only from the log, its first read decides.
	aborted := func(id uint64) bool {
		return r.aborted(id) || r.actual(r.send(id).Txn) == history.Fail && !early(first(read, withID(id)))
	}
	count(r, "aborted-read", read, func(e at) (uint64, bool) { return e.ID, aborted(e.ID) })
	count(r, "uncommitted-read", read, func(e at) (uint64, bool) { return e.ID, early(e) && !aborted(e.ID) })
	count(r, "torn-transaction", sends, func(a at) (uint64, bool) {
		entry := first(r.log, withID(a.ID))
		return a.Txn, a.Txn != 0 && entry.i != never && r.final(entry) &&
			some(sends, func(b at) bool { return b.Txn == a.Txn && r.ok(b.ID) && r.absent(b, r.end(b.ID).i) })
	})
	reaches := map[[2]uint64]bool{}
	for _, e := range slices.Concat(r.by[history.Poll], r.by[history.Process]) {
		from := r.send(e.ID).Txn
		if from != 0 && e.Txn != 0 && from != e.Txn &&
			r.reported(from) != history.Fail && r.reported(e.Txn) != history.Fail {
			reaches[[2]uint64{from, e.Txn}] = true
		}
	}
	for range len(reaches) {
		for a := range reaches {
			for b := range reaches {
				if a[1] == b[0] {
					reaches[[2]uint64{a[0], b[1]}] = true
				}
			}
		}
	}
	count(r, "read-cycle", sends, func(s at) (uint64, bool) {
		mutual := func(o at) bool { return reaches[[2]uint64{s.Txn, o.Txn}] && reaches[[2]uint64{o.Txn, s.Txn}] }
		return first(sends, mutual).Txn, reaches[[2]uint64{s.Txn, s.Txn}]
	})
	count(r, "redelivery", sends, func(a at) (int, bool) {
		output := func(s at) bool {
			entry := first(r.log, withID(s.ID))
			return s.Source != 0 && entry.i != never && r.readable(entry)
		}
		return a.i, output(a) && some(sends, func(b at) bool {
			return b.i < a.i && output(b) && r.root(a.ID) == r.root(b.ID)
		})
	})
}

func (r *reference) group(name history.Name) {
	var done []at // the sends of the roots, in the order in which they first took effect
	var effects []at
	taken := map[uint64]bool{}
	maybe := map[uint64]bool{}
	for _, e := range r.by[history.Process] {
		root := r.root(e.ID)
		switch {
		case e.Group != name || r.actual(e.Txn) == history.Fail:
		case r.actual(e.Txn) == history.Unknown:
			maybe[root] = true
		case taken[root]:
			r.found["redelivery"]++
			effects = append(effects, e)
		default:
			effects = append(effects, e)
			taken[root] = true
			if r.send(root).i != never {
				done = append(done, r.send(root))
			}
		}
	}
	for i, a := range done {
		overtakers := slices.DeleteFunc(slices.Clone(done[:i]), func(b at) bool { return !r.precedes(a, b) })
		if len(overtakers) > 0 && !r.cameBackFor(a, furthest(a, overtakers), effects) {
			r.found["total-reorder"]++
		}
		overtakers = slices.DeleteFunc(overtakers, func(b at) bool { return a.Key != b.Key })
		if len(overtakers) > 0 && !r.cameBackFor(a, furthest(a, overtakers), effects) {
			r.found["key-reorder"]++
		}
	}
	if int(name-mainGroup) >= len(r.header.Groups) {
		return
	}
	topic := mainTopic + name - mainGroup
	drained := func(p at) at {
		return last(r.by[history.Drained], func(e at) bool { return e.Group == name && samePartition(e, p) })
	}
	inputs := slices.DeleteFunc(slices.Clone(r.firsts), func(e at) bool { return e.Topic != topic })
	owed := slices.DeleteFunc(slices.Clone(inputs), func(e at) bool { return r.compactedBefore(e, effects) })
	count(r, "lost-delivery", owed, func(e at) (uint64, bool) {
		root := r.root(e.ID)
		return root, !taken[root] && !maybe[root] && !some(owed, func(o at) bool {
			return r.root(o.ID) == root && (!r.final(o) || o.Offset >= drained(o).Offset)
		})
	})
	sink := r.header.Groups[name-mainGroup].Sink
	undrained := func(p at) bool { return drained(p).i == never || drained(p).Offset < r.logEnd(p).Offset }
	if sink == "" || !r.completeBefore(topic, 0) || some(r.partitions(topic), undrained) {
		return
	}
	for key := firstKey; key < firstClient; key++ {
		state := last(r.by[history.State], func(e at) bool { return e.Key == key })
		var own []at
		sum := int64(0)
		for _, s := range r.by[history.Send] {
			if s.Key == key && some(inputs, func(e at) bool { return r.root(e.ID) == s.ID }) {
				own = append(own, s)
				sum += s.Value
			}
		}
		mayBeLast := func(a at) bool {
			right := a.Value == state.Value && !r.tombstone(a)
			if state.i == never {
				right = r.tombstone(a) || r.mayBeDeleted(first(r.log, withID(a.ID)))
			}
			return right && !some(own, func(b at) bool { return r.precedes(a, b) })
		}
		wrongStatus := (len(own) > 0 || state.i != never) && !some(own, mayBeLast)
		if sink == ledgerSink && sum != state.Value || sink == statusSink && wrongStatus {
			r.found["wrong-state"]++
		}
	}
}
