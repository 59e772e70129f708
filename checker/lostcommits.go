package checker

import (
	"cmp"
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// committed is what a group's committed offset in one partition must be at least.
type committed struct {
	// floor is the last acknowledged commit, or a lower one that was invoked since. It is 0 if nothing is known.
	floor int64
	// at is when the floor was acknowledged, and latest the last commit that was invoked.
	at     int64
	latest *facts.Event
	// stale is a read below the floor, which only a later read or a resuming consumer can confirm.
	stale *facts.Event
	// revoked says that the latest commit's client has given the partition up since.
	revoked bool
}

// findLostCommits counts the acknowledged commits that a group went back behind: its next consumer
// resumed below one, or two reads in a row were below it. One read may be a deposed coordinator's.
func (a *analysis) findLostCommits() incident {
	lost := incident{Incident{Kind: "lost-commit"}}
	offsets := map[[2]int]*committed{}
	open := map[uint64]*facts.Event{}
	groups := map[history.Name]history.Name{}
	of := func(group history.Name, partition int) *committed {
		id := [2]int{int(group), partition}
		if offsets[id] == nil {
			offsets[id] = new(committed)
		}
		return offsets[id]
	}
	lose := func(c *committed, group history.Name, partition int, how string) {
		lost.add(c.at, fmt.Sprintf("%s committed offset %d of %s, the broker acknowledged it, and then %s",
			a.Text(group), c.floor, a.place(partition), how))
		c.floor = 0
		c.stale = nil
	}
	resumed := make(map[int64]int, a.Resumes.Len())
	crashed := map[history.Name]bool{}
	for i := range a.Resumes.Len() {
		resumed[a.Resumes.At(i).Assigned] = int(a.Resumes.At(i).Row)
	}
	for i := range a.Others {
		switch e := &a.Others[i]; e.Type {
		case history.Join:
			groups[e.Client] = e.Group
		case history.Commit:
			c := of(e.Group, a.PartitionOf(e))
			c.floor = min(c.floor, e.Offset)
			c.latest = e
			c.revoked = false
			if e.Txn == 0 { // the transaction decides the others
				open[e.Op] = e
			}
		case history.Committed:
			if commit := open[e.Op]; commit != nil && e.Outcome == history.OK {
				if c := of(commit.Group, a.PartitionOf(commit)); c.latest == commit {
					c.floor = commit.Offset
					c.at = e.Time.Microseconds()
					c.stale = nil
				}
			}
			delete(open, e.Op)
		case history.GroupOffset:
			c := of(e.Group, a.PartitionOf(e))
			switch {
			case max(e.Offset, 0) >= c.floor || e.Began.Microseconds() < c.at:
				c.stale = nil
			case c.stale == nil:
				c.stale = e
			default:
				lose(c, e.Group, a.PartitionOf(e), fmt.Sprintf("the committed offset read %d", e.Offset))
			}
		case history.OffsetDeleted:
			*of(e.Group, a.PartitionOf(e)) = committed{}
		case history.TopicRecreated:
			clear(offsets)
		case history.Revoke:
			c := of(cmp.Or(e.Group, groups[e.Client]), a.PartitionOf(e))
			if c.latest != nil && c.latest.Client == e.Client {
				c.revoked = true
			}
		case history.Crash:
			crashed[e.Client] = true
		case history.Assign:
			group := cmp.Or(e.Group, groups[e.Client])
			row, polled := resumed[e.Position]
			// While the one who committed still owns the partition, another may only be emptying an old buffer.
			c := of(group, a.PartitionOf(e))
			behind := polled && c.floor > max(a.Polls.Offset.At(row), 0)
			if behind && (c.revoked || crashed[c.latest.Client] || c.latest.Client == e.Client) {
				how := fmt.Sprintf("%s resumed at %d", a.Text(e.Client), a.Polls.Offset.At(row))
				lose(c, group, a.PartitionOf(e), how)
			}
		}
	}
	return lost
}
