package checker

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/outage"
	"github.com/ordeal-harness/ordeal/history"
)

// Availability says how long work stopped, in a whole run or around one fault. Its times are in seconds.
type Availability struct {
	// LongestWriteStall is the longest that a partition with a waiting send acknowledged none.
	LongestWriteStall float64 `json:"longest_write_stall"`
	// LongestReadStall is the longest that a group with a backlog in a partition processed none of it.
	LongestReadStall float64 `json:"longest_read_stall"`
	// WriteStallCause and ReadStallCause say why, for a stall of 0.1 s or more, if the history shows it.
	WriteStallCause causes.Code `json:"write_stall_cause,omitempty"`
	ReadStallCause  causes.Code `json:"read_stall_cause,omitempty"`
	// Latency runs from a send being due to its answer. LatencyBefore is that of those answered before any fault.
	Latency       Latency `json:"latency"`
	LatencyBefore Latency `json:"latency_before"`
}

// measureAvailability returns the run's, and gives each fault that fired its own.
func (a *analysis) measureAvailability(faults []Fault) *Availability {
	if a.Imported() {
		return nil // its clients pause as its test pleases, and their clocks may differ
	}
	writes, reads, l := a.writeOutages(), a.findReadOutages(), a.latencies()
	before := latencyOf(&l.calm)
	for i := range faults {
		if firings := faults[i].Firings; len(firings) > 0 {
			write, read := longestDuring(writes.listed, firings), longestDuring(reads.listed, firings)
			faults[i].Availability = &Availability{
				seconds(write.Length()), seconds(read.Length()), a.writeStallCause(write), a.readStallCause(read),
				latencyOf(&l.during[i]), before,
			}
		}
	}
	return &Availability{
		seconds(writes.longest), seconds(reads.longest),
		a.writeStallCause(writes.longestListed()), a.readStallCause(reads.longestListed()), latencyOf(&l.all), before,
	}
}

// longestDuring returns the whole of the longest outage that any of one fault's firings overlaps.
func longestDuring(all []outage.Outage, firings []Firing) (longest outage.Outage) {
	// feltUntil holds the latest recovery of the firings up to each.
	feltUntil := make([]int64, len(firings)+1)
	for i, f := range firings {
		_, to := f.felt()
		feltUntil[i+1] = max(feltUntil[i], to)
	}
	for _, o := range all {
		begun := sort.Search(len(firings), func(i int) bool { return micros(firings[i].Start) >= o.To })
		if begun > 0 && feltUntil[begun] >= o.From && o.Length() > longest.Length() {
			longest = o
		}
	}
	return longest
}

// availability: writes stop for no longer than the claim's max-unavailable, and 99 of 100 are answered within its
// max-latency. Time that Ordeal itself lost for want of CPU proves nothing about Kafka.
func (c *check) availability() {
	switch {
	case c.policy.MaxUnavailable == 0 && c.policy.MaxLatency == 0:
		c.notApplicable = "the claim has no max-unavailable or max-latency"
		return
	case c.Imported():
		c.inconclusive("the claim bounds a time, and this format does not say when a send was due")
		return
	}
	c.unit = "send"
	c.examined = c.latencies().all.Count()
	if bound := micros(c.policy.MaxUnavailable); bound > 0 {
		c.boundOutages(bound)
	}
	if bound := micros(c.policy.MaxLatency); bound > 0 {
		c.boundLatency(bound)
	}
}

func (c *check) boundOutages(bound int64) {
	if c.writeOutages().longest == 0 {
		c.vacuous = "the claim has a max-unavailable, and no send has both a partition and a time"
	}
	if o := c.writeOutages().unproven; o.Length() > bound && c.writeOutages().longest <= bound {
		c.inconclusive("%s failed, and its partition acknowledged nothing for %s; too few sends went there to show "+
			"whether writes stopped for more than %s: raise the rate, or allow retries",
			c.label(o.Record), span(o.Length()), span(bound))
	}
	listed := slices.SortedStableFunc(slices.Values(c.writeOutages().listed), func(x, y outage.Outage) int {
		return cmp.Compare(y.Length(), x.Length())
	})
	for _, o := range listed {
		if o.Length() <= bound {
			return
		}
		summary := func() string {
			return fmt.Sprintf("%s acknowledged no send for %s, and the claim allows %s",
				c.place(o.Partition), span(o.Length()), span(bound))
		}
		if starved := c.starvedWithin(o.From, o.To); o.Length()-starved <= bound {
			if len(c.reasons) == 0 {
				c.inconclusive("%s, but Ordeal itself was short of CPU for %s of that", summary(), span(starved))
			}
			continue
		}
		c.addAnomaly(anomaly.Unavailable, false, func() evidence {
			return evidence{
				summary: summary(), time: o.From, records: []recordRef{recordOnly(o.Record)},
				cause: c.whyUnavailable(o),
			}
		})
	}
}

func (c *check) boundLatency(bound int64) {
	l := c.latencies()
	p99 := l.all.Quantile(0.99)
	if p99 <= bound {
		if due := c.sendsCalledFor(); 2*l.all.Count() < due {
			c.inconclusive("the claim has a max-latency, and the producers made %s of the %d that their rate "+
				"calls for; lower the rate, or give a list of producers more keys", counted(l.all.Count(), "send"), due)
		}
		return
	}
	summary := fmt.Sprintf("the 99th percentile from a send being due to its answer is %s, and the claim allows %s",
		span(p99), span(bound))
	var late, lateAnyway int64
	c.eachDue(func(s dueSends) {
		if s.waited > bound {
			late += s.count
			if s.waited-c.starvedWithin(s.due, s.due+s.waited) > bound {
				lateAnyway += s.count
			}
		}
	})
	if lateAnyway < late && 100*lateAnyway <= l.all.Count() {
		c.inconclusive("%s, but Ordeal itself was short of CPU while those sends waited", summary)
		return
	}
	c.addAnomaly(anomaly.TooSlow, false, func() evidence {
		s := l.slowest
		found := evidence{
			summary: fmt.Sprintf("%s; %s waited longest, for %s", summary, c.label(s.record), span(s.waited)),
			time:    s.due, records: []recordRef{recordOnly(s.record)},
		}
		if partition := c.destination()(s.record); partition >= 0 {
			found.cause = c.whyUnavailable(outage.Outage{Partition: partition, From: s.due, To: s.due + s.waited})
		}
		return found
	})
}

// findStarved returns the spans of the Starved events, which are in order and do not overlap.
func (a *analysis) findStarved() (spans [][2]int64) {
	for _, e := range a.Others {
		if e.Type == history.Starved {
			spans = append(spans, [2]int64{e.Began.Microseconds(), e.Time.Microseconds()})
		}
	}
	return spans
}

func (a *analysis) starvedWithin(from, to int64) (total int64) {
	spans := a.starved()
	for _, s := range spans[sort.Search(len(spans), func(i int) bool { return spans[i][1] > from }):] {
		if s[0] >= to {
			break
		}
		total += min(s[1], to) - max(s[0], from)
	}
	return total
}
