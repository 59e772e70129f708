package checker

import (
	"maps"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/histogram"
	"github.com/ordeal-harness/ordeal/history"
)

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
	first := m.Log.First(record)
	for _, later := range g.Firsts[worst+1:] {
		other := m.Root(p.Record(int(later)))
		entry := m.Log.First(other)
		sent := m.Sends.Time.At(other)
		if sent < freed && first >= 0 && entry >= 0 && m.Sends.Key.At(other) != m.Sends.Key.At(record) &&
			m.Entries.Partition.At(entry) == m.Entries.Partition.At(first) &&
			m.Entries.Offset.At(entry) > m.Entries.Offset.At(first) {
			b.Others++
			b.OthersSeconds = max(b.OthersSeconds, seconds(min(freed-sent, longest)))
		}
	}
	return b
}
