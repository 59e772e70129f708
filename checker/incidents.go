package checker

import (
	"cmp"
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// incident gathers those of one kind.
type incident struct{ Incident }

// add counts one, at a time in microseconds. The earliest is told.
func (i *incident) add(time int64, summary string) {
	i.Count++
	if i.Count == 1 || seconds(time) < i.Time {
		i.Time = seconds(time)
		i.Summary = summary
	}
}

func listIncidents(all ...incident) []Incident {
	list := []Incident{}
	for _, i := range all {
		if i.Count > 0 {
			list = append(list, i.Incident)
		}
	}
	return list
}

// findIncidents lists what went wrong and was mended, other than stalls, which the progress check finds.
func findIncidents(a *analysis, faults []Fault) []Incident {
	unrepaired := incident{Incident{Kind: "repair-failed"}}
	forced := incident{Incident{Kind: "forced-recovery"}}
	for _, fault := range faults {
		for _, firing := range fault.Firings {
			end := int64(firing.End * 1e6)
			if firing.RepairFailed != "" {
				unrepaired.add(end, fmt.Sprintf("the repair of %s failed: %s", firing.Kind, firing.RepairFailed))
			}
			if firing.Forced != "" {
				forced.add(end, fmt.Sprintf("the cluster did not recover from %s by itself: %s", firing.Kind, firing.Forced))
			}
		}
	}
	return listIncidents(a.findDeaths(), a.findLostCommits(), unrepaired, forced)
}

// findDeaths counts the crashes that give a reason, and those that came while no fault that crashes
// clients was on. An importer's crashes only mark where a consumer's position is not known.
func (a *analysis) findDeaths() incident {
	deaths := incident{Incident{Kind: "client-died"}}
	asked := map[uint64]bool{}
	for _, e := range a.Others {
		switch e.Type {
		case history.FaultStart:
			if a.Starts(&e.Event, history.CrashesClients) {
				asked[e.Op] = true
			}
		case history.FaultEnd:
			delete(asked, e.Op)
		case history.Crash:
			if !a.Imported() && (e.Text != 0 || len(asked) == 0) {
				deaths.add(e.Time.Microseconds(), fmt.Sprintf("%s died unexpectedly: %s",
					a.Text(e.Client), cmp.Or(a.Text(e.Text), "no fault was aimed at it")))
			}
		}
	}
	return deaths
}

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
		case history.Revoke:
			if c := of(cmp.Or(e.Group, groups[e.Client]), a.PartitionOf(e)); c.latest != nil && c.latest.Client == e.Client {
				c.revoked = true
			}
		case history.Crash:
			crashed[e.Client] = true
		case history.Assign:
			group := cmp.Or(e.Group, groups[e.Client])
			row, polled := resumed[e.Position]
			// While the one who committed still owns the partition, another may only be emptying an old buffer.
			c := of(group, a.PartitionOf(e))
			if polled && c.floor > max(a.Polls.Offset.At(row), 0) && (c.revoked || crashed[c.latest.Client] || c.latest.Client == e.Client) {
				lose(c, group, a.PartitionOf(e), fmt.Sprintf("%s resumed at %d", a.Text(e.Client), a.Polls.Offset.At(row)))
			}
		}
	}
	return lost
}
