package checker

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/histogram"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	maxBins = 240
	// maxListed bounds the partitions that a Performance lists. The fullest are kept.
	maxListed = 1000
)

// measurer counts and times what a history holds.
type measurer struct {
	*facts.Facts
	// bin is a bin's width in microseconds.
	bin      int64
	timeline Timeline
}

func measure(f *facts.Facts) (Counts, Timeline, Performance) {
	m := &measurer{Facts: f, bin: 100_000}
	for f.End/m.bin >= maxBins {
		m.bin *= 2
	}
	m.timeline = Timeline{Bin: seconds(m.bin), Acked: m.series(), Failed: m.series(), Unknown: m.series(), Processed: m.series()}
	counts, perf := m.sends()
	counts.Events = f.Events
	counts.Polled = int64(f.Polls.Len())
	if counts.Sent < int64(f.Sent) {
		m.leaveOutHarness(&counts)
	}
	m.partitions(&counts, &perf)
	for _, g := range f.Groups {
		counts.Processed += int64(len(g.Firsts) + len(g.Repeats))
		perf.Groups = append(perf.Groups, m.group(g))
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

func (m *measurer) series() []int64 { return make([]int64, m.End/m.bin+1) }

func (m *measurer) sends() (counts Counts, perf Performance) {
	var latencies histogram.Histogram
	binned := make([]histogram.Histogram, len(m.timeline.Acked))
	first := facts.Never
	last := int64(0)
	own := 0
	for record := range m.Sent {
		if m.Harness(record) {
			continue
		}
		counts.Sent++
		sent := m.Sends.Time.At(record)
		ended := sent
		if end := m.EndOf(record); end >= 0 {
			ended = m.Ends.Time.At(end)
		}
		switch {
		case m.Acked(record) != facts.Never:
			if txn := m.TxnOf(record); txn != nil {
				ended = max(ended, txn.EndTime)
			}
			counts.Acked++
			m.timeline.Acked[ended/m.bin]++
			if m.Root(record) == record {
				latencies.Add(ended - sent)
				binned[sent/m.bin].Add(ended - sent)
				first = min(first, sent)
				last = max(last, ended)
				own = own + 1
			}
		case m.Aborted(record):
			counts.Failed++
			m.timeline.Failed[ended/m.bin]++
		default:
			counts.Unknown++
			m.timeline.Unknown[ended/m.bin]++
		}
	}
	if last > first {
		perf.Throughput = math.Round(float64(own) / seconds(last-first))
	}
	for i := range binned {
		m.timeline.Latency = append(m.timeline.Latency, latencyOf(&binned[i]))
	}
	perf.AckLatency = latencyOf(&latencies)
	return counts, perf
}

func latencyOf(h *histogram.Histogram) Latency {
	return Latency{P50: seconds(h.Quantile(0.5)), P95: seconds(h.Quantile(0.95)), P99: seconds(h.Quantile(0.99)), Max: seconds(h.Max())}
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

func (m *measurer) group(g *facts.Group) GroupPerformance {
	perf := GroupPerformance{Name: g.Name}
	p := &m.Processes
	var latencies histogram.Histogram
	waiting := m.series()
	loads := make([]int64, m.Names)
	for _, row := range g.Firsts {
		root := m.Root(p.Record(int(row)))
		done := p.Time.At(int(row))
		sent := min(m.Sends.Time.At(root), done)
		latencies.Add(done - sent)
		waiting[sent/m.bin]++
		waiting[done/m.bin]--
	}
	for _, rows := range [][]int32{g.Firsts, g.Repeats} {
		for _, row := range rows {
			m.timeline.Processed[p.Time.At(int(row))/m.bin]++
			loads[p.Client.At(int(row))]++
		}
	}
	if len(g.Firsts) > 0 {
		took := p.Time.At(int(g.Firsts[len(g.Firsts)-1])) - m.Sends.Time.At(0)
		perf.Throughput = math.Round(float64(len(g.Firsts)) / seconds(max(took, 1)))
	}
	lag := int64(0)
	for _, change := range waiting {
		lag += change
		perf.Lag = max(perf.Lag, lag)
	}
	members := map[string]int64{}
	for _, e := range m.Others {
		if (e.Type == history.Join || e.Type == history.Assign) && m.Text(e.Group) == g.Name {
			members[m.Text(e.Client)] = 0
		}
	}
	for client, records := range loads {
		if records > 0 {
			members[m.Text(history.Name(client))] = records
		}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		perf.Consumers = append(perf.Consumers, ConsumerLoad{name, members[name]})
		if members[name] == 0 {
			perf.Idle++
		}
	}
	perf.Latency = latencyOf(&latencies)
	perf.Blocked = m.blocked(g)
	return perf
}

// blocked returns nil if no record waited as long as a tenth of a second.
func (m *measurer) blocked(g *facts.Group) *Blocked {
	const shortest = 100_000
	p := &m.Processes
	polls := &m.Polls
	members := make([]bool, m.Names)
	for _, row := range g.Firsts {
		members[p.Client.At(int(row))] = true
	}
	// polled holds each root's first poll by a member, in milliseconds plus one.
	polled := make([]uint32, m.Records())
	for row := polls.Len() - 1; row >= 0; row-- {
		if members[polls.Client.At(row)] {
			polled[m.Root(polls.Record(row))] = uint32(polls.Time.At(row)/1000) + 1
		}
	}
	worst := -1
	longest := int64(shortest)
	for i, row := range g.Firsts {
		if at := polled[m.Root(p.Record(int(row)))]; at > 0 && p.Time.At(int(row))-int64(at-1)*1000 > longest {
			worst = i
			longest = p.Time.At(int(row)) - int64(at-1)*1000
		}
	}
	if worst < 0 {
		return nil
	}
	row := int(g.Firsts[worst])
	record := m.Root(p.Record(row))
	freed := p.Time.At(row)
	b := &Blocked{Key: m.Text(history.Name(m.Sends.Key.At(record))), Seconds: seconds(longest)}
	location := m.Log.First(record)
	for _, later := range g.Firsts[worst+1:] {
		other := m.Root(p.Record(int(later)))
		entry := m.Log.First(other)
		sent := m.Sends.Time.At(other)
		if sent < freed && location >= 0 && entry >= 0 && m.Sends.Key.At(other) != m.Sends.Key.At(record) &&
			m.Entries.Partition.At(entry) == m.Entries.Partition.At(location) && m.Entries.Offset.At(entry) > m.Entries.Offset.At(location) {
			b.Others = b.Others + 1
			b.OthersSeconds = max(b.OthersSeconds, seconds(min(freed-sent, longest)))
		}
	}
	return b
}

func mostCommonErrors(f *facts.Facts) (list []SendError) {
	const listed = 3
	for name, count := range f.SendErrors {
		list = append(list, SendError{Error: f.Text(name), Count: count})
	}
	slices.SortFunc(list, func(a, b SendError) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Error, b.Error)) })
	return list[:min(len(list), listed)]
}
