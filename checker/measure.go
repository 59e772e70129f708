package checker

import (
	"cmp"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/histogram"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	maxBins = 240
	// narrowestBin is in microseconds.
	narrowestBin = 100_000
	// maxListed bounds the partitions that a Performance lists. The fullest are kept.
	maxListed = 1000
)

// measurer counts and times what a history holds.
type measurer struct {
	*facts.Facts
	// doublings of narrowestBin give a bin's width.
	doublings uint
	timeline  Timeline
	// loads counts each client's processings in the group at hand, and is otherwise all zero.
	loads []int64
	// firstPolls is made when a group first needs it.
	firstPolls *firstPolls
}

// bin returns the bin of a time. A shift and a constant divisor cost far less than a division.
func (m *measurer) bin(time int64) int64 { return time / narrowestBin >> m.doublings }

func measure(f *facts.Facts) (Counts, Timeline, Performance) {
	m := &measurer{Facts: f, loads: make([]int64, f.Names)}
	for m.bin(f.End) >= maxBins {
		m.doublings++
	}
	m.timeline = Timeline{
		Bin: seconds(narrowestBin << m.doublings), End: seconds(f.End),
		Acked: m.series(), Failed: m.series(), Unknown: m.series(), Processed: m.series(),
	}
	counts, perf := m.sends()
	counts.Events = f.Events
	counts.Polled = int64(f.Polls.Len())
	if counts.Sent < int64(f.Sent) {
		m.leaveOutHarness(&counts)
	}
	m.partitions(&counts, &perf)
	counts.Expired, counts.Compacted = countRemoved(f)
	members := m.members()
	for _, g := range f.Groups {
		counts.Processed += int64(len(g.Firsts) + len(g.Repeats))
		perf.Groups = append(perf.Groups, m.group(g, members[g.Name]))
	}
	m.trace()
	return counts, m.timeline, perf
}

// leaveOutHarness takes the polls and processings of the harness's own records off the counts.
func (m *measurer) leaveOutHarness(counts *Counts) {
	for row := range m.Polls.Len() {
		if m.Harness(m.Polls.Record(row)) {
			counts.Polled--
		}
	}
	for _, g := range m.Groups {
		for _, row := range slices.Concat(g.Firsts, g.Repeats) {
			if m.Harness(m.Processes.Record(int(row))) {
				counts.Processed--
			}
		}
	}
}

func (m *measurer) series() []int64 { return make([]int64, m.bin(m.End)+1) }

func (m *measurer) sends() (counts Counts, perf Performance) {
	binned := make([]histogram.Histogram, len(m.timeline.Acked))
	first := facts.Never
	last := int64(0)
	own := 0
	for record := range m.Sent {
		if m.Harness(record) {
			continue
		}
		counts.Sent++
		if m.Root(record) != record {
			counts.Derived++
		}
		sent := m.Sends.Time.At(record)
		ended := sent
		if end := m.EndOf(record); end >= 0 {
			ended = m.Ends.Time.At(end)
		}
		switch {
		case m.WasAcked(record):
			if m.InTxn(record) {
				ended = max(ended, m.TxnOf(record).EndTime)
			}
			counts.Acked++
			m.timeline.Acked[m.bin(ended)]++
			if m.Root(record) == record {
				binned[m.bin(sent)].Add(ended - sent)
				first = min(first, sent)
				last = max(last, ended)
				own++
			}
		case m.Aborted(record):
			counts.Failed++
			if m.InTxn(record) {
				counts.Aborted++
			}
			m.timeline.Failed[m.bin(ended)]++
		default:
			counts.Unknown++
			m.timeline.Unknown[m.bin(ended)]++
		}
	}
	if last > first {
		perf.Throughput = math.Round(float64(own) / seconds(last-first))
	}
	var latencies histogram.Histogram
	for i := range binned {
		latencies.Merge(&binned[i])
		m.timeline.Latency = append(m.timeline.Latency, latencyOf(&binned[i]))
	}
	perf.AckLatency = latencyOf(&latencies)
	return counts, perf
}

func latencyOf(h *histogram.Histogram) Latency {
	return Latency{
		P50: seconds(h.Quantile(0.5)), P95: seconds(h.Quantile(0.95)), P99: seconds(h.Quantile(0.99)),
		Max: seconds(h.Max()),
	}
}

func (m *measurer) partitions(counts *Counts, perf *Performance) {
	for record := range m.Records() {
		if m.Log.Holds(record) && !m.Harness(record) {
			counts.Logged++
		}
	}
	type total struct{ partitions, records int }
	totals := map[history.Name]total{}
	for index, p := range m.Partitions {
		totals[p.Topic] = total{totals[p.Topic].partitions + 1, totals[p.Topic].records + len(m.Log.Of(index))}
	}
	for index, p := range m.Partitions {
		records := len(m.Log.Of(index))
		t := totals[p.Topic]
		if t.records == 0 && !p.Final { // Nobody read it, as with a service's output.
			continue
		}
		perf.Partitions = append(perf.Partitions, PartitionLoad{m.Text(p.Topic), p.ID, int64(records)})
		if p.Topic == history.Name(m.firstTopic()) && t.records > 0 {
			perf.Skew = max(perf.Skew, math.Round(100*float64(records*t.partitions)/float64(t.records))/100)
		}
	}
	slices.SortStableFunc(perf.Partitions, func(a, b PartitionLoad) int { return cmp.Compare(b.Records, a.Records) })
	perf.Partitions = perf.Partitions[:min(len(perf.Partitions), maxListed)]
	slices.SortFunc(perf.Partitions, func(a, b PartitionLoad) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
}

// firstTopic is the one that the first record was sent to: the producers'.
func (m *measurer) firstTopic() int64 {
	if m.Sent == 0 {
		return 0
	}
	return m.Sends.Topic.At(0)
}

func mostCommonErrors(f *facts.Facts) (list []SendError) {
	const listed = 3
	counts := map[history.Name]int64{}
	for _, failure := range f.Failures {
		counts[failure.Error]++
	}
	for name, count := range counts {
		list = append(list, SendError{Error: f.Text(name), Count: count})
	}
	slices.SortFunc(list, func(a, b SendError) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Error, b.Error))
	})
	return list[:min(len(list), listed)]
}
