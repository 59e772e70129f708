package checker

import (
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// These are in microseconds.
const (
	shortestBlock = 100_000
	pollTick      = 1000
)

// firstPolls finds when some clients first polled each record, at a cost that only their own polls make.
type firstPolls struct {
	*facts.Facts
	// rows holds the stretches of Polls that are each client's: the first row, and the one after the last.
	rows map[history.Name][][2]int32
	// ticks holds each root's first poll by one of the clients, in ticks plus one.
	ticks   []uint32
	clients []history.Name
}

func newFirstPolls(f *facts.Facts) *firstPolls {
	p := &firstPolls{Facts: f, rows: map[history.Name][][2]int32{}, ticks: make([]uint32, f.Records())}
	for run := range f.Polls.Client.Runs() {
		client := history.Name(run.Value)
		p.rows[client] = append(p.rows[client], [2]int32{int32(run.From), int32(run.To)})
	}
	return p
}

// choose makes ticks those of other clients.
func (p *firstPolls) choose(clients []history.Name) {
	p.each(func(root, _ int) { p.ticks[root] = 0 })
	p.clients = clients
	p.each(func(root, row int) {
		if tick := uint32(p.Polls.Time.At(row)/pollTick) + 1; p.ticks[root] == 0 || tick < p.ticks[root] {
			p.ticks[root] = tick
		}
	})
}

func (p *firstPolls) each(visit func(root, row int)) {
	for _, client := range p.clients {
		for _, rows := range p.rows[client] {
			for row := int(rows[0]); row < int(rows[1]); row++ {
				visit(p.Root(p.Polls.Record(row)), row)
			}
		}
	}
}

// blocked returns nil if no record waited as long as a tenth of a second between its first poll by one
// of the workers and its processing.
func (m *measurer) blocked(g *facts.Group, workers []history.Name) *Blocked {
	if m.firstPolls == nil {
		m.firstPolls = newFirstPolls(m.Facts)
	}
	polled := m.firstPolls
	polled.choose(workers)
	p := &m.Processes
	worst := -1
	longest := int64(shortestBlock)
	for i, row := range g.Firsts {
		at := polled.ticks[m.Root(p.Record(int(row)))]
		if waited := p.Time.At(int(row)) - int64(at-1)*pollTick; at > 0 && waited > longest {
			worst = i
			longest = waited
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
