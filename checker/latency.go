package checker

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/histogram"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	// heldUp is the gap in a producer's sends, in microseconds, from which it is behind its rate.
	heldUp = 100_000
	// mostSteps bounds the work for one gap. Its missing sends are counted in so many equal parts.
	mostSteps = 1000
)

// dueSends is count sends that were due at one time, and waited equally long.
type dueSends struct {
	record             int
	due, waited, count int64
}

// unanswered is a time for which a send, or one after another of a key, had no answer. record is the last to get one.
type unanswered struct {
	record        int
	sent, settled int64
}

// extend adds a send to a key's time without an answer, or begins a new one after a gap.
func (u *unanswered) extend(s unanswered) {
	switch {
	case u.settled == 0 || s.sent-u.settled >= heldUp:
		*u = s
	case s.settled > u.settled:
		u.record, u.settled = s.record, s.settled
	}
}

// eachDue visits the load's sends. It adds those that a producer did not make while it was blocked: they would have
// waited for as long as its last, or as the other producers' sends of the key for which it awaited its turn.
func (a *analysis) eachDue(visit func(dueSends)) {
	loaded, healed := a.phaseTime(history.PhaseLoad, 0), a.phaseTime(history.PhaseHeal, a.End)
	settled, intervalOf := a.settler(), ofEachProducer(a, sendInterval)
	missing := func(client int64, blocking unanswered, next int64) {
		from, to := max(blocking.sent, loaded), min(blocking.settled, next)
		if to-from < heldUp || intervalOf(client) == 0 {
			return
		}
		interval := intervalOf(client)
		total := int64(float64(to-from)/interval) - 1
		part := total/mostSteps + 1
		for done := int64(0); done < total; done += part {
			due := from + int64(float64(done+1)*interval)
			visit(dueSends{blocking.record, due, blocking.settled - due, min(part, total-done)})
		}
	}
	lasts := make([]unanswered, a.Names)
	var ofKey []unanswered // nil unless the producers take turns
	if len(a.Header.ProducerEntries()) > 1 {
		ofKey = make([]unanswered, a.Names)
	}
	for record := range a.Sent {
		if !a.Workload(record) {
			continue
		}
		client := a.Sends.Client.At(record)
		s, last := unanswered{record, a.Sends.Time.At(record), settled(record)}, &lasts[client]
		missing(client, *last, s.sent)
		if ofKey != nil {
			turn := &ofKey[a.Sends.Key.At(record)]
			if last.settled > 0 { // Before its first send, a producer was not yet there.
				awaited := unanswered{turn.record, max(turn.sent, last.settled), turn.settled}
				missing(client, awaited, min(s.sent, healed))
			}
			turn.extend(s)
		}
		*last = s
		if s.sent >= loaded {
			visit(dueSends{record, s.sent, s.settled - s.sent - a.heldOpen(record), 1})
		}
	}
	for client, last := range lasts {
		missing(int64(client), last, healed)
	}
}

// latencies counts the waits of due sends: all of them, those before any fault, and those of each fault.
type latencies struct {
	all, calm histogram.Histogram
	during    []histogram.Histogram
	slowest   dueSends
}

// faultEdge is a time from which the faults in active are on, or yet to be recovered from.
type faultEdge struct {
	time   int64
	active []int
}

// felt returns the time from a firing's start until the cluster had recovered.
func (f Firing) felt() (from, to int64) {
	if f.Recovery != nil {
		return micros(f.Start), micros(f.End + *f.Recovery)
	}
	return micros(f.Start), micros(f.End)
}

func faultEdges(faults []Fault) []faultEdge {
	type change struct {
		time      int64
		fault, by int
	}
	var changes []change
	for index, fault := range faults {
		for _, firing := range fault.Firings {
			from, to := firing.felt()
			changes = append(changes, change{from, index, 1}, change{to, index, -1})
		}
	}
	slices.SortStableFunc(changes, func(x, y change) int { return cmp.Compare(x.time, y.time) })
	var edges []faultEdge
	var active []int
	firings := make([]int, len(faults))
	for _, c := range changes {
		was := firings[c.fault] > 0
		firings[c.fault] += c.by
		switch is := firings[c.fault] > 0; {
		case is && !was:
			active = append(slices.Clip(active), c.fault)
		case was && !is:
			active = slices.DeleteFunc(slices.Clone(active), func(fault int) bool { return fault == c.fault })
		}
		edges = append(edges, faultEdge{c.time, active})
	}
	return edges
}

func (a *analysis) findLatencies() *latencies {
	faults := a.faults()
	l := &latencies{during: make([]histogram.Histogram, len(faults))}
	edges := faultEdges(faults)
	passed := 0 // the edges up to the last due time, which moves by little
	a.eachDue(func(s dueSends) {
		for passed < len(edges) && edges[passed].time <= s.due {
			passed++
		}
		for passed > 0 && edges[passed-1].time > s.due {
			passed--
		}
		l.all.AddMany(s.waited, s.count)
		if s.waited > l.slowest.waited {
			l.slowest = s
		}
		if len(edges) == 0 || s.due+s.waited < edges[0].time {
			l.calm.AddMany(s.waited, s.count)
			return
		}
		for _, fault := range edges[max(passed-1, 0)].active {
			l.during[fault].AddMany(s.waited, s.count)
		}
	})
	return l
}
