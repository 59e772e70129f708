package checker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// This is the reference checker's part on retention and compaction. It leaves out recreated topics.

func samePlace(a, b at) bool { return samePartition(a, b) && a.Offset == b.Offset }

func (r *reference) tombstone(e at) bool { return r.send(e.ID).Text == tombstoneText }

func (r *reference) compacted(e at) bool {
	return slices.Contains(r.header.Compacted, nameText(e.Topic))
}

// expired says whether the log's start was seen above a place.
func (r *reference) expired(e at) bool {
	return some(r.by[history.LogStart], func(s at) bool { return samePartition(s, e) && s.Offset > e.Offset })
}

// liveRead plays the live read of a partition. It returns what stood at each offset that it got through.
func (r *reference) liveRead(p at) map[int64]at {
	seen := map[int64]at{}
	next := int64(never)
	for _, e := range r.by[0] {
		if e.Type != history.LiveSeek && e.Type != history.LiveRead || !samePartition(e, p) {
			continue
		}
		maps.DeleteFunc(seen, func(offset int64, _ at) bool { return offset >= e.Offset })
		if e.Type == history.LiveSeek {
			next = e.Offset
			continue
		}
		for ; next < e.Offset; next++ {
			seen[next] = at{i: never}
		}
		seen[e.Offset], next = e, e.Offset+1
	}
	return seen
}

func (r *reference) watched(e at) bool {
	_, watched := r.liveRead(e)[e.Offset]
	return watched
}

// placed returns where a send's answer put it, with the offset -1 if nowhere.
func (r *reference) placed(id uint64) at {
	end := r.end(id)
	end.ID, end.Topic = id, r.send(id).Topic
	if end.i == never || end.Partition < 0 {
		end.Offset = -1
	}
	return end
}

// promised says that a producer was told of a record's offset, and of its transaction's commit.
func (r *reference) promised(id uint64) bool {
	return r.ok(id) && r.placed(id).Offset >= 0 && r.reported(r.send(id).Txn) == history.OK
}

// findRemoved asks the witnesses of each place, the best first: the final read, the live read, a producer, a consumer.
// What was there and is gone has been removed if retention or the cleaner was allowed to take it.
func (r *reference) findRemoved() {
	r.known = slices.Clone(r.by[history.Read])
	vacant := func(e at) bool {
		origin := e
		origin.Offset = 0
		return (r.compacted(e) || r.expired(origin)) && e.Offset >= 0 && e.Offset < r.logEnd(e).Offset &&
			!some(r.known, func(o at) bool { return samePlace(o, e) })
	}
	for _, e := range r.by[history.LiveRead] {
		if r.liveRead(e)[e.Offset].i == e.i && vacant(e) {
			r.known = append(r.known, e)
		}
	}
	believe := func(e at) {
		if !some(r.known, withID(e.ID)) && vacant(e) && (r.compacted(e) || !r.watched(e)) {
			r.known = append(r.known, e)
		}
	}
	for _, e := range r.by[history.Sent] {
		if r.promised(e.ID) {
			believe(r.placed(e.ID))
		}
	}
	for _, e := range r.by[history.Poll] {
		if r.send(e.ID).i != never && !r.aborted(e.ID) {
			believe(e)
		}
	}
	for _, e := range r.known[len(r.by[history.Read]):] {
		if r.expired(e) || r.cleanable(e) {
			r.removed = append(r.removed, e)
		}
	}
}

func (r *reference) isRemoved(e at) bool {
	return some(r.removed, func(o at) bool { return o.i == e.i })
}

// after returns the test for a later record of an entry's key in its partition.
func (r *reference) after(e at) func(at) bool {
	key := r.send(e.ID).Key
	return func(o at) bool {
		return samePartition(o, e) && o.Offset > e.Offset && key != 0 && r.send(o.ID).Key == key
	}
}

// unseenAfter returns the sends of an entry's key that may have stood after it, although nobody saw them.
func (r *reference) unseenAfter(e at) (sends []at) {
	room := false
	for place := e; r.compacted(e) && !room && place.Offset+1 < r.logEnd(e).Offset; {
		place.Offset++
		room = !some(r.known, func(o at) bool { return samePlace(o, place) })
	}
	key := r.send(e.ID).Key
	for _, s := range r.by[history.Send] {
		if room && s.Topic == e.Topic && s.Key == key && !some(r.known, withID(s.ID)) &&
			!r.aborted(s.ID) && !r.promised(s.ID) {
			sends = append(sends, s)
		}
	}
	return sends
}

func (r *reference) cleanable(e at) bool {
	return r.compacted(e) && (r.tombstone(e) || some(r.known, r.after(e)) || some(r.unseenAfter(e), r.tombstone))
}

func (r *reference) mayBeDeleted(e at) bool {
	return r.isRemoved(e) && some(r.unseenAfter(e), r.tombstone)
}

// mayHaveGoneUnseen says that the log may have had a record, and removed it before anyone looked.
func (r *reference) mayHaveGoneUnseen(s at) bool {
	if place := r.placed(s.ID); place.Offset >= 0 {
		return r.reported(s.Txn) != history.OK && (r.expired(place) && !r.watched(place) || r.cleanable(place))
	}
	missed := some(r.by[history.LogStart], func(start at) bool {
		for place := start; start.Topic == s.Topic && place.Offset > 0; {
			if place.Offset--; !r.watched(place) {
				return true
			}
		}
		return false
	})
	return missed || r.compacted(s) && (r.tombstone(s) || some(r.by[history.Send], func(o at) bool {
		return o.i > s.i && o.Topic == s.Topic && o.Key == s.Key && some(r.log, withID(o.ID))
	}))
}

// cleanableBy says whether some replica's cleaner could have removed an entry before a position.
func (r *reference) cleanableBy(e at, position int) bool {
	if !r.compacted(e) {
		return false
	}
	sent := func(o at) bool { return r.send(o.ID).i < position }
	later := r.after(e)
	if r.tombstone(e) {
		return sent(e)
	}
	unseen := r.isRemoved(e) && sent(e) && (r.mayBeDeleted(e) || some(r.log, later)) && some(r.unseenAfter(e), sent)
	return unseen || some(r.log, func(o at) bool { return later(o) && sent(o) })
}

// surelyThereAt says that nothing can have removed an entry before a position.
func (r *reference) surelyThereAt(e at, position int) bool {
	starts := r.by[history.LogStart]
	passed := first(starts, func(s at) bool { return samePartition(s, e) && s.Offset > e.Offset })
	seenLater := some(starts, func(s at) bool { return samePartition(s, e) && position < s.i && s.i < passed.i })
	return (passed.i == never || seenLater) && !r.cleanableBy(e, position)
}

func (r *reference) firstEffect(e at, effects []at) at {
	return first(effects, func(o at) bool { return r.root(o.ID) == r.root(e.ID) })
}

// givenBack says that a poll's member was interrupted before it had committed past the record.
func (r *reference) givenBack(poll at) bool {
	later := func(o at) bool { return o.i > poll.i && o.Client == poll.Client }
	laterHere := func(o at) bool { return later(o) && samePartition(o, poll) }
	stop := min(first(r.by[history.Crash], later).i, first(r.by[history.Revoke], laterHere).i,
		first(r.by[history.Seek], laterHere).i)
	return stop != never && !some(r.by[history.Commit], func(c at) bool {
		return laterHere(c) && c.i < stop && c.Offset > poll.Offset &&
			some(r.by[history.Committed], func(o at) bool { return o.Op == c.Op && o.Outcome == history.OK })
	})
}

// compactedBefore says that a group with these effects does not owe an entry: it never got it, and the cleaner
// could have come first. The tombstone that ends a key is owed by a group which is left with a value.
func (r *reference) compactedBefore(e at, effects []at) bool {
	if !r.compacted(e) || some(r.by[history.Poll], func(o at) bool {
		return o.ID == e.ID && o.Group == mainGroup && samePartition(o, e) && !r.givenBack(o)
	}) {
		return false
	}
	if r.tombstone(e) && !some(r.log, r.after(e)) {
		applied := last(r.log, func(o at) bool { return r.after(o)(e) && r.firstEffect(o, effects).i != never })
		if applied.i != never && !r.tombstone(applied) {
			return false
		}
	}
	passed := never
	for _, o := range r.log {
		if samePartition(o, e) && o.Offset > e.Offset && first(r.log, withID(o.ID)).i == o.i {
			passed = min(passed, r.firstEffect(o, effects).i)
		}
	}
	return r.cleanableBy(e, passed)
}

// furthest returns the send that is furthest ahead of one: the last that its producer numbered, or else the last sent.
func furthest(a at, ahead []at) at {
	own := slices.DeleteFunc(slices.Clone(ahead), func(b at) bool { return b.Client != a.Client || b.Seq <= a.Seq })
	if len(own) > 0 {
		return slices.MaxFunc(own, func(x, y at) int { return cmp.Compare(x.Seq, y.Seq) })
	}
	return slices.MaxFunc(ahead, func(x, y at) int { return x.i - y.i })
}

// cameBackFor takes two sends. It says that a group passed the first when it could be compacted, got it later from
// a replica that had cleaned less, and then applied the key of the second again.
func (r *reference) cameBackFor(a, b at, effects []at) bool {
	late, early := r.firstEffect(a, effects), r.firstEffect(b, effects)
	polled := first(r.by[history.Poll], func(o at) bool { return o.ID == late.ID && o.Group == late.Group })
	return r.compacted(late) && samePartition(late, early) && polled.i > early.i &&
		r.cleanableBy(first(r.log, withID(late.ID)), early.i) && some(effects, func(o at) bool {
		return o.i > late.i && r.send(o.ID).Key == b.Key && r.firstEffect(o, effects).i != o.i
	})
}

// deletedKeys counts the keys that end in a cleaned tombstone, and of which a new reader is left with a value.
func (r *reference) deletedKeys() {
	count(r, "deleted-key-returns", r.removed, func(e at) (int, bool) {
		if !r.compacted(e) || !r.tombstone(e) || r.expired(e) || some(r.log, r.after(e)) {
			return 0, false
		}
		left := last(r.log, func(o at) bool { return o.Type == history.Read && r.after(o)(e) })
		return e.i, r.completeBefore(e.Topic, 0) && left.i != never && !r.tombstone(left)
	})
}
