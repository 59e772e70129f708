package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// plant puts a bug that must give a kind of anomaly into the history, if it has room for one.
func (m *model) plant(kind string) bool {
	anyOne := func(history.Event) bool { return true }
	edit := func(t history.Type, fits func(history.Event) bool, change func(i int, e *history.Event)) bool {
		i := m.find(t, fits)
		if i >= 0 {
			change(i, &m.events[i])
		}
		return i >= 0
	}
	drop := func(gone func(history.Event) bool) { m.events = slices.DeleteFunc(m.events, gone) }
	repeat := func(i int, e *history.Event) { m.events = slices.Insert(m.events, i, *e) }
	switch kind {
	case "lost-write":
		return edit(history.Read, m.plain, func(i int, _ *history.Event) { m.events = slices.Delete(m.events, i, i+1) })
	case "duplicate-write":
		return edit(history.Read, anyOne, func(i int, e *history.Event) {
			repeat(i, e)
			m.events[i+1].Offset += 1000
		})
	case "phantom":
		return edit(history.Poll, m.plain, func(_ int, e *history.Event) { e.Sum += 1000 })
	case "offset-conflict":
		other := m.events[m.find(history.Read, m.plain)]
		another := func(e history.Event) bool { return m.plain(e) && e.ID != other.ID }
		return edit(history.Sent, another, func(_ int, e *history.Event) {
			e.Partition = other.Partition
			e.Offset = other.Offset
		})
	case "write-reorder", "key-reorder":
		return m.swapRecords(kind == "key-reorder")
	case "poll-rewind":
		return edit(history.Poll, anyOne, repeat)
	case "poll-skip":
		return edit(history.Poll, m.inTheMiddle, func(i int, _ *history.Event) {
			m.events = slices.Delete(m.events, i, i+1)
		})
	case "lost-delivery":
		id := m.events[m.find(history.Read, m.plain)].ID
		drop(func(e history.Event) bool { return e.Type == history.Process && e.ID == id })
		return true
	case "redelivery":
		return edit(history.Process, anyOne, repeat)
	case "wrong-state":
		return m.header.Groups[0].Sink != "" &&
			edit(history.State, anyOne, func(_ int, e *history.Event) { e.Value = -1 })
	case "dual-owner":
		return edit(history.Assign, anyOne, func(i int, e *history.Event) {
			repeat(i, e)
			m.events[i].Client = lastName
		})
	case "aborted-read":
		return edit(history.Sent, m.plain, func(_ int, e *history.Event) { e.Outcome = history.Fail })
	}
	committed := func(e history.Event) bool { return m.sends[e.ID].Txn != 0 }
	if kind == "torn-transaction" {
		return edit(history.Read, func(e history.Event) bool {
			sibling := func(o history.Event) bool { return o.ID != e.ID && m.sends[o.ID].Txn == m.sends[e.ID].Txn }
			return committed(e) && m.find(history.Read, sibling) >= 0
		}, func(i int, _ *history.Event) { m.events = slices.Delete(m.events, i, i+1) })
	}
	return kind == "uncommitted-read" && edit(history.Poll, committed, func(_ int, e *history.Event) {
		early := *e
		early.Client = lastName
		send := m.find(history.Send, func(s history.Event) bool { return s.ID == early.ID })
		m.events = slices.Insert(m.events, send+1, early)
	})
}

// inTheMiddle says whether a poll's consumer polled before it and after it.
func (m *model) inTheMiddle(e history.Event) bool {
	beside := func(side int64) bool {
		return m.find(history.Poll, func(o history.Event) bool {
			return o.Client == e.Client && (o.Offset-e.Offset)*side > 0
		}) >= 0
	}
	return beside(-1) && beside(1)
}

// swapRecords has two records of one producer and key trade places, in the sink or everywhere.
func (m *model) swapRecords(onlyProcessing bool) bool {
	for _, i := range m.Perm(len(m.events)) {
		a := m.events[i]
		if a.Type != history.Send || !m.plain(a) {
			continue
		}
		j := m.find(history.Send, func(b history.Event) bool {
			return b.ID != a.ID && b.Client == a.Client && b.Key == a.Key && m.plain(b)
		})
		if j < 0 {
			continue
		}
		other := map[uint64]uint64{a.ID: m.events[j].ID, m.events[j].ID: a.ID}
		for k, e := range m.events {
			swaps := e.Type == history.Process || !onlyProcessing && e.Type != history.Send && e.Type != history.Sent
			if id := other[e.ID]; id != 0 && swaps {
				m.events[k].ID = id
				m.events[k].Sum = uint32(id)
			}
		}
		return true
	}
	return false
}

// scramble makes a random change, which may or may not be a bug. It leaves sends where they are.
func (m *model) scramble() {
	i := m.IntN(len(m.events))
	j := m.IntN(len(m.events))
	e := &m.events[i]
	other := m.events[j]
	observation := e.Type == history.Poll || e.Type == history.Process || e.Type == history.Read ||
		e.Type == history.LiveRead
	roll := m.IntN(7)
	switch {
	case e.Type == history.Send:
		e.Seq += int64(m.IntN(5) - 2)
	case roll == 0:
		m.events = slices.Delete(m.events, i, i+1)
	case e.Type == history.Sent:
		e.Offset = int64(m.IntN(6) - 1)
		e.Partition = int32(m.IntN(len(m.logs)))
		e.Outcome = history.Outcome(1 + m.IntN(3))
	case roll == 1 && observation:
		m.events = slices.Insert(m.events, j, *e)
	case roll == 2 && observation:
		e.ID = other.ID
		e.Sum = other.Sum
	case roll == 3 && observation:
		e.Offset = int64(m.IntN(8))
	case roll == 4 && observation && e.Type != history.Read:
		e.Txn = other.Txn
	case roll < 4 && (e.Type == history.LogStart || e.Type == history.LiveSeek):
		e.Offset = int64(m.IntN(8))
	case roll < 4 && e.Type == history.ShareAcquire:
		e.Offset, e.Value, e.Op = e.Offset-int64(m.IntN(3)), e.Value+int64(m.IntN(3)), e.Op+uint64(m.IntN(2))
	case roll == 5 && e.Type == history.TxnEnd, roll < 4 && e.Type == history.ShareAck:
		e.Outcome = history.Outcome(1 + m.IntN(3))
	default:
		moved := *e
		m.events = slices.Insert(slices.Delete(m.events, i, i+1), min(j, len(m.events)-1), moved)
	}
}

// distort sets one field of an event to a small or an extreme value.
func distort(e *history.Event, field byte, small int8) {
	value := int64(small)
	name := history.Name(uint8(small)) % lastName
	if field >= 128 {
		value <<= 56
	}
	[]func(){
		func() { e.Type = 1 + history.Type(small)%history.ShareAck },
		func() { e.Outcome = history.Outcome(small) & 3 },
		func() { e.ID = uint64(value) }, func() { e.Source = uint64(value) }, func() { e.Txn = uint64(value) },
		func() { e.Op = uint64(value) }, func() { e.Seq = value },
		func() { e.Offset = value }, func() { e.Value = value },
		func() { e.Partition = int32(small) }, func() { e.Client = name }, func() { e.Group = name },
		func() { e.Topic = name }, func() { e.Key = name },
	}[int(field)%14]()
}
