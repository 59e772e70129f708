package checker

import (
	"maps"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/histogram"
	"github.com/ordeal-harness/ordeal/history"
)

// members returns, by group, the consumers that joined it or were given a partition.
func (m *measurer) members() map[string][]history.Name {
	members := map[string][]history.Name{}
	for i := range m.Others {
		if e := &m.Others[i]; e.Type == history.Join || e.Type == history.Assign {
			members[m.Text(e.Group)] = append(members[m.Text(e.Group)], e.Client)
		}
	}
	return members
}

func (m *measurer) group(g *facts.Group, members []history.Name) GroupPerformance {
	perf := GroupPerformance{Name: g.Name}
	p := &m.Processes
	var latencies histogram.Histogram
	waiting := m.series()
	traced := make(lagTrace, len(m.Partitions))
	var workers []history.Name
	count := func(row int, bin int64) {
		client := p.Client.At(row)
		if m.loads[client] == 0 {
			workers = append(workers, history.Name(client))
		}
		m.loads[client]++
		m.timeline.Processed[bin]++
	}
	for _, row := range g.Firsts {
		root := m.Root(p.Record(int(row)))
		done := p.Time.At(int(row))
		sent := min(m.Sends.Time.At(root), done)
		from := m.bin(sent)
		to := m.bin(done)
		latencies.Add(done - sent)
		count(int(row), to)
		if from != to {
			waiting[from]++
			waiting[to]--
			m.traceLag(traced, g, root, from, to)
		}
	}
	traced.finish()
	perf.Latency = latencyOf(&latencies)
	// A record is polled after it is sent, so it waits no longer than its latency, and what rounding adds.
	if latencies.Max()+pollTick > shortestBlock || m.OutOfTurn {
		perf.Blocked = m.blocked(g, workers)
	}
	for _, row := range g.Repeats {
		count(int(row), m.bin(p.Time.At(int(row))))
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
	m.listConsumers(&perf, slices.Concat(members, workers))
	return perf
}

// listConsumers takes the loads of clients, which may be named more than once.
func (m *measurer) listConsumers(perf *GroupPerformance, clients []history.Name) {
	loads := map[string]int64{}
	for _, client := range clients {
		loads[m.Text(client)] += m.loads[client]
		m.loads[client] = 0
	}
	for _, name := range slices.Sorted(maps.Keys(loads)) {
		perf.Consumers = append(perf.Consumers, ConsumerLoad{name, loads[name]})
		if loads[name] == 0 {
			perf.Idle++
		}
	}
}
