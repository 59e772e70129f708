package checker

import (
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/outage"
	"github.com/ordeal-harness/ordeal/history"
)

// whyUnavailable names the commonest of the states that stop a partition, if it was seen in those for at least half of
// an outage.
func (a *analysis) whyUnavailable(o outage.Outage) *causes.Cause {
	minISR, _ := strconv.Atoi(a.Header.Setting(history.RoleTopic, "min.insync.replicas"))
	var leaderless, tooFew, down, downLeader int64
	var effect string
	until := o.To
	for _, e := range slices.Backward(a.Others) {
		if e.Type != history.Leader || e.Time.Microseconds() >= until || a.PartitionOf(&e) != o.Partition {
			continue
		}
		from := max(e.Time.Microseconds(), o.From)
		if e.Value < 0 {
			leaderless += until - from
		} else if len(history.ParseReplicas(a.Text(e.Text))) < minISR {
			tooFew += until - from
		} else if hit, how := a.timeHit(e.Value, from, until); hit > 0 {
			down, downLeader, effect = down+hit, e.Value, how
		}
		if until = from; until == o.From {
			break
		}
	}
	switch most := max(leaderless, tooFew, down); {
	case most == 0 || 2*(leaderless+tooFew+down) < o.Length():
		return nil
	case most == leaderless:
		return newCause(causes.NoLeader, "The partition had no leader for %s of that time.", span(leaderless))
	case most == tooFew:
		return newCause(causes.TooFewInSync, "For %s of that time, fewer of the partition's replicas were in sync "+
			"than its min.insync.replicas of %d.", span(tooFew), minISR)
	}
	return newCause(causes.LeaderDown, "The partition's leader, broker %d, was %s, and for %s no other took its place.",
		downLeader, effect, span(down))
}

// brokerStop is a time for which a firing kept a broker from serving, until the cluster had recovered from it.
type brokerStop struct {
	broker, from, to int64
	effect           string
}

func (a *analysis) findBrokerStops() (stops []brokerStop) {
	kinds := map[uint64]history.FaultKind{}
	open := map[uint64][]int{} // each firing's stops that may yet turn out to be longer
	for i := range a.Others {
		e := &a.Others[i]
		at := e.Time.Microseconds()
		switch e.Type {
		case history.FaultStart:
			kinds[e.Op] = a.Header.FaultKinds[a.FiringKind(&e.Event)]
		case history.FaultTarget, history.FaultEnd, history.FaultRecovered:
			nextTurn := e.Type == history.FaultTarget && e.Seq > 0
			if e.Type != history.FaultTarget || nextTurn {
				for _, stop := range open[e.Op] {
					stops[stop].to = at
				}
			}
			if nextTurn {
				delete(open, e.Op)
			}
			if kind := kinds[e.Op]; e.Type == history.FaultTarget && kind.Has(history.StopsNodes) {
				open[e.Op] = append(open[e.Op], len(stops))
				stops = append(stops, brokerStop{e.Value, at, a.End, kind.Effect})
			}
		default:
		}
	}
	return stops
}

// timeHit returns the most of a time for which one firing kept a broker from serving, and what it did to it.
func (a *analysis) timeHit(broker, from, to int64) (hit int64, effect string) {
	for _, stop := range a.brokerStops() {
		if overlap := min(stop.to, to) - max(stop.from, from); stop.broker == broker && overlap > hit {
			hit, effect = overlap, stop.effect
		}
	}
	return hit, effect
}

// writeStallCause and readStallCause return "" where the history shows none.
func (a *analysis) writeStallCause(o outage.Outage) causes.Code {
	if o.Length() > 0 {
		if cause := a.whyUnavailable(o); cause != nil {
			return cause.Code
		}
	}
	return ""
}

// readStallCause puts the partition's state first, since a group also rebalances when a broker goes. A stall is a
// rebalance's if the group was given the partition in its second half.
func (a *analysis) readStallCause(o outage.Outage) causes.Code {
	if code := a.writeStallCause(o); code != "" && code != causes.TooFewInSync || o.Length() == 0 {
		return code
	}
	for i := range a.Others {
		e := &a.Others[i]
		at := e.Time.Microseconds()
		if (e.Type == history.Assign || e.Type == history.WireAssign) && o.From+o.Length()/2 < at && at <= o.To &&
			a.PartitionOf(e) == o.Partition && a.Text(e.Group) == o.Group {
			return causes.Rebalance
		}
	}
	return ""
}
