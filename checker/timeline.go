package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// maxTraced bounds the partitions whose Lag is followed, over all groups, and so the memory that it takes.
const maxTraced = 10_000

// Timeline is a history over time, for plots and explanations.
type Timeline struct {
	// Bin is a bin's width in seconds. The series have equally many, a few hundred at most.
	Bin float64
	// End is the time of the last event.
	End                               float64
	Acked, Failed, Unknown, Processed []int64
	// Latency is that of the acknowledgements of the records that were sent in each bin.
	Latency []Latency
	// Lag has the partitions in which a record ever waited past the end of a bin, for each group.
	Lag []Lag
	// Changes are in the order of time.
	Changes []Change
	// Moves lists the keys that went to another partition when partitions were added.
	Moves []Move
}

// Lag is how many of a partition's records had been sent and were yet to take effect, at the end of each bin.
// A record that never took effect is not counted.
type Lag struct {
	Group, Topic string
	Partition    int32
	Records      []int64
}

// Change is a partition's new leader and in-sync replicas, or its new owner in a group.
type Change struct {
	Time      float64
	Topic     string
	Partition int32
	// Group is empty for a change of leader. Leader is then a node id or -1, and ISR has node ids.
	Group  string
	Leader int32
	ISR    []int32
	// Owner is a consumer, or empty when it has given the partition up or crashed.
	Owner   string
	Crashed bool
}

// Move is a key that changed its partition.
type Move struct {
	Key      string
	From, To int32
	Time     float64
}

func (m *measurer) trace() {
	m.traceChanges()
	if !m.Imported() && m.Sent > 0 {
		m.traceMoves()
	}
}

func (m *measurer) traceChanges() {
	type hold struct {
		group     history.Name
		partition int
	}
	owners := map[hold]history.Name{}
	held := map[history.Name][]hold{}
	note := func(time int64, h hold, c Change) {
		p := m.Partitions[h.partition]
		c.Time = seconds(time)
		c.Topic = m.Text(p.Topic)
		c.Partition = p.ID
		c.Group = m.Text(h.group)
		m.timeline.Changes = append(m.timeline.Changes, c)
	}
	for i := range m.Others {
		e := &m.Others[i]
		now := e.Time.Microseconds()
		h := (hold{e.Group, m.PartitionOf(e)})
		switch {
		case e.Type == history.Leader:
			change := Change{Leader: int32(e.Value), ISR: history.ParseReplicas(m.Text(e.Text))}
			note(now, hold{partition: h.partition}, change)
		case e.Type == history.Assign && e.Group != 0:
			owners[h] = e.Client
			held[e.Client] = append(held[e.Client], h)
			note(now, h, Change{Owner: m.Text(e.Client)})
		case e.Type == history.Revoke && e.Group != 0 && owners[h] == e.Client:
			delete(owners, h)
			note(now, h, Change{})
		case e.Type == history.Crash:
			for _, h := range held[e.Client] {
				if owners[h] == e.Client {
					delete(owners, h)
					note(now, h, Change{Crashed: true})
				}
			}
			delete(held, e.Client)
		}
	}
}

// lagTrace holds one group's series, by partition.
type lagTrace [][]int64

// traceLag counts a record that waited from one bin to another.
func (m *measurer) traceLag(t lagTrace, g *facts.Group, record int, from, to int64) {
	entry := m.Log.First(record)
	if entry < 0 || m.Imported() {
		return
	}
	partition := m.Entries.Partition.Int(entry)
	lag := t[partition]
	if lag == nil {
		if len(m.timeline.Lag) == maxTraced {
			return
		}
		lag = m.series()
		t[partition] = lag
		p := m.Partitions[partition]
		m.timeline.Lag = append(m.timeline.Lag, Lag{g.Name, m.Text(p.Topic), p.ID, lag})
	}
	lag[from]++
	lag[to]--
}

// finish turns each bin's change into its total.
func (t lagTrace) finish() {
	for _, lag := range t {
		for bin := 1; bin < len(lag); bin++ {
			lag[bin] += lag[bin-1]
		}
	}
}

func (m *measurer) traceMoves() {
	added := slices.IndexFunc(m.Others, func(e facts.Event) bool { return m.Starts(&e.Event, history.AddsPartitions) })
	if added < 0 {
		return
	}
	const moved = -1
	locations := make([]int32, m.Names) // each key's partition before, plus one
	for record := range m.Sent {
		entry := m.Log.First(record)
		key := m.Sends.Key.At(record)
		if entry < 0 || m.Sends.Topic.At(record) != m.firstTopic() {
			continue
		}
		partition := m.Partitions[m.Entries.Partition.Int(entry)].ID
		switch {
		case m.Sends.Position.At(record) < m.Others[added].Position:
			locations[key] = partition + 1
		case locations[key] > 0 && locations[key] != partition+1:
			m.timeline.Moves = append(m.timeline.Moves, Move{
				Key: m.Text(history.Name(key)), From: locations[key] - 1, To: partition,
				Time: seconds(m.Sends.Time.At(record)),
			})
			locations[key] = moved
		}
	}
}
