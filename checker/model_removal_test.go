package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// removals are a model's retention and cleaner, which take nothing that the group still needs, and its live read.
type removals struct {
	// removed holds the records that either has taken.
	removed map[uint64]bool
	// By partition: where the log starts, where the live read stands, and how far the group has ever got.
	starts, live, reached []int
	// eagerness is how often the live read gets a turn, out of 4.
	eagerness int
}

func (m *model) startRemovals() {
	n := len(m.logs)
	m.removals = removals{
		removed: map[uint64]bool{}, starts: make([]int, n), live: make([]int, n), reached: make([]int, n),
	}
	if m.compacts {
		m.header.Compacted = []string{nameText(mainTopic)}
		if g := &m.header.Groups[0]; g.Sink == ledgerSink { // a sum needs every record
			g.Sink = statusSink
		}
	}
	if m.expires || m.compacts {
		m.eagerness = 1 + m.IntN(4)
		for partition := range m.logs {
			m.seekLive(partition, 0)
		}
	}
}

func (m *model) stepRemovals() {
	if !m.expires && !m.compacts {
		return
	}
	for partition, c := range m.consumers {
		m.reached[partition] = max(m.reached[partition], c.next)
	}
	partition := m.IntN(len(m.logs))
	if m.IntN(4) < m.eagerness {
		m.follow(partition, 1+m.IntN(3))
	}
	switch roll := m.IntN(12); {
	case roll < 2 && m.expires:
		m.expire(partition)
	case roll == 2:
		m.sampleStart(partition)
	case roll == 3 && m.live[partition] > m.starts[partition]:
		m.seekLive(partition, m.live[partition]-1)
	case roll > 8 && m.compacts:
		m.clean(partition)
	}
}

func (m *model) finishRemovals() {
	if !m.expires && !m.compacts {
		return
	}
	for range 8 {
		m.stepRemovals()
	}
	for partition, log := range m.logs {
		m.follow(partition, len(log))
		m.sampleStart(partition)
	}
}

func inMainTopic(t history.Type, partition, offset int) history.Event {
	return history.Event{Type: t, Topic: mainTopic, Partition: int32(partition), Offset: int64(offset)}
}

func (m *model) sampleStart(partition int) {
	m.emit(inMainTopic(history.LogStart, partition, m.starts[partition]))
}

func (m *model) seekLive(partition, offset int) {
	m.live[partition] = offset
	m.emit(inMainTopic(history.LiveSeek, partition, offset))
}

func (m *model) follow(partition, most int) {
	if m.live[partition] < m.starts[partition] {
		m.seekLive(partition, m.starts[partition])
	}
	for next := &m.live[partition]; most > 0 && *next < m.stable(partition); *next++ {
		if m.visible(partition, *next) {
			most--
			e := inMainTopic(history.LiveRead, partition, *next)
			e.ID = m.logs[partition][*next]
			e.Sum = m.sends[e.ID].Sum
			m.emit(e)
		}
	}
}

// expire moves a log's start. It leaves the tombstones that a consumer which has gone back needs again.
func (m *model) expire(partition int) {
	start := &m.starts[partition]
	for most := 1 + m.IntN(3); most > 0 && *start < m.reached[partition]; most-- {
		id := m.logs[partition][*start]
		if m.needed(id) || m.header.Groups[0].Sink == statusSink && *start >= m.consumers[partition].next {
			return
		}
		m.removed[id] = true
		*start++
	}
}

// needed says that a record is a tombstone, and that the group has a value of its key.
func (m *model) needed(id uint64) bool {
	_, set := m.state[m.sends[id].Key]
	return set && m.sends[id].Text == tombstoneText
}

// clean removes, up to some offset, each record that a later one there supersedes, and some tombstones.
func (m *model) clean(partition int) {
	var dirty []uint64
	for offset := range m.stable(partition) {
		if m.visible(partition, offset) {
			dirty = append(dirty, m.logs[partition][offset])
		}
	}
	dirty = dirty[:m.IntN(len(dirty)+1)]
	for i, id := range dirty {
		send := m.sends[id]
		superseded := slices.ContainsFunc(dirty[i+1:], func(o uint64) bool { return m.sends[o].Key == send.Key })
		m.removed[id] = superseded || send.Text == tombstoneText && !m.needed(id) && m.IntN(2) == 0
	}
}
