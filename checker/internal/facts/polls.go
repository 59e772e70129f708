package facts

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// Resume is a row of Polls at which a consumer took up a partition, and the position of its Assign.
type Resume struct {
	Row      int32
	Assigned int64
}

// stretch is the offsets from low to high.
type stretch struct{ low, high int64 }

// cursor is where a consumer stands in a partition.
type cursor struct {
	key              uint64
	last, high       int64
	lastRow, highRow int32
	resets           int32
	// known is false after anything that lets the next record be any.
	known bool
	// assigned is the position, plus one, of an Assign that no poll or seek has followed.
	assigned int64
	// read is what it has read through since it last moved. Each end is -1 until it is known.
	read stretch
}

func (r *reader) poll(e *history.Event) {
	r.Polls.Txn.Set(r.Polls.Len(), int64(r.txn(e.Txn)))
	r.Polls.Client.Set(r.Polls.Len(), int64(e.Client))
	r.Polls.Op.Set(r.Polls.Len(), int64(e.Op))
	partition := r.observe(&r.Polls, e)
	row := int32(r.Polls.Len() - 1)
	if e.Group != r.lastPollGroup && e.Group != 0 && len(r.PollGroups) <= maxGroups {
		r.PollGroups[e.Group] = true
		r.lastPollGroup = e.Group
	}
	failed := e.Outcome == history.Fail || e.Outcome == history.Unknown
	if failed {
		r.failedPolls = append(r.failedPolls, row)
	}
	for len(r.groupOf) <= int(e.Client) {
		r.groupOf = append(r.groupOf, 0)
	}
	r.groupOf[e.Client] = e.Group
	if e.Key != 0 && r.Text(e.Key) == history.SharedPoll {
		r.SharedPolls++
		return
	}
	c := r.cursorOf(e.Client, partition)
	if e.Offset < 0 {
		r.forgetPosition(c)
		return
	}
	if c.assigned > 0 {
		r.Resumes.Append(Resume{row, c.assigned - 1})
		c.assigned = 0
	}
	switch {
	case !c.known:
	case e.Offset <= c.last:
		r.Jumps.Append(Jump{c.lastRow, row})
	case e.Offset-1 > c.high:
		r.Jumps.Append(Jump{c.highRow, row})
	}
	if !c.known || e.Offset > c.high {
		c.high = e.Offset
		c.highRow = row
	}
	c.known = true
	c.last = e.Offset
	c.lastRow = row
	if failed {
		r.endStretch(c)
		return
	}
	c.read.high = max(c.read.high, e.Offset)
	if c.read.low < 0 {
		c.read.low = e.Offset
	}
}

// GroupOfPoll returns the name of the group that a row of Polls was for, or "".
func (f *Facts) GroupOfPoll(row int) string { return f.Text(f.groupOf[f.Polls.Client.At(row)]) }

func (r *reader) cursorOf(client history.Name, partition int) *cursor {
	key := uint64(client)<<32 | uint64(partition)
	if r.lastCursor != nil && r.lastCursor.key == key {
		return r.lastCursor
	}
	c, added := r.cursors.Put(key)
	if added {
		*c = cursor{key: key, read: stretch{-1, -1}}
	}
	if int(client) < len(r.resets) && c.resets != r.resets[client] {
		r.forgetPosition(c)
		c.resets = r.resets[client]
	}
	r.lastCursor = c
	return c
}

// move takes an Assign, a Revoke or a Seek.
func (r *reader) move(e *history.Event) {
	c := r.cursorOf(e.Client, r.partition(e.Topic, e.Partition))
	r.forgetPosition(c)
	switch {
	case e.Type == history.Seek:
		c.read.low = max(e.Offset, -1)
	case e.Type == history.Assign && !r.Imported():
		c.assigned = r.position + 1
	}
}

// reset lets a client's next record be any, in every partition.
func (r *reader) reset(client history.Name) {
	for len(r.resets) <= int(client) {
		r.resets = append(r.resets, 0)
	}
	r.resets[client]++
	r.lastCursor = nil
}

func (r *reader) forgetPosition(c *cursor) {
	r.endStretch(c)
	c.known = false
	c.assigned = 0
}

func (r *reader) endStretch(c *cursor) {
	if p := &r.Partitions[uint32(c.key)]; c.read.high >= 0 && r.Imported() {
		p.passed = append(p.passed, c.read)
	}
	c.read = stretch{-1, -1}
}

// endStretches ends those that are open, and joins those that overlap.
func (r *reader) endStretches() {
	for c := range r.cursors.Values() {
		r.endStretch(c)
	}
	for i := range r.Partitions {
		all := r.Partitions[i].passed
		slices.SortFunc(all, func(a, b stretch) int { return cmp.Compare(a.low, b.low) })
		joined := all[:0]
		for _, s := range all {
			if last := len(joined) - 1; last >= 0 && s.low <= joined[last].high {
				joined[last].high = max(joined[last].high, s.high)
			} else {
				joined = append(joined, s)
			}
		}
		r.Partitions[i].passed = joined
	}
}

// Passed says whether one consumer's successful polls went from this offset or below it to this
// offset or beyond it, with no seek or assignment between.
func (p *Partition) Passed(offset int64) bool {
	at, _ := slices.BinarySearchFunc(p.passed, offset, func(s stretch, offset int64) int {
		return cmp.Compare(s.high, offset)
	})
	return at < len(p.passed) && p.passed[at].low <= offset
}
