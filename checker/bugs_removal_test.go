package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// bug is a change to a correct history that must give a kind of anomaly. plant says whether there was room for it.
type bug struct {
	name, kind string
	plant      func(*model) bool
}

var (
	retentionBugs = []bug{
		{"a retained record is lost", "lost-write", func(m *model) bool {
			return m.forget(history.Read, m.plain, history.Read)
		}},
		{"a record is lost before it expires", "lost-write", (*model).loseBeforeExpiry},
		{"a record expires unread", "lost-delivery", func(m *model) bool {
			expired := func(e history.Event) bool { return m.removed[e.ID] && m.plain(e) }
			return m.forget(history.Poll, expired, history.Poll, history.Process)
		}},
	}
	compactionBugs = []bug{
		{"a last value is lost", "lost-write", func(m *model) bool {
			return m.forget(history.Read, m.isLastValue, history.Read)
		}},
		{"a last value is passed over", "lost-delivery", func(m *model) bool {
			return m.forget(history.Read, m.isLastValue, history.Poll, history.Process)
		}},
		{"a tombstone goes before the group has it", "lost-delivery", func(m *model) bool {
			return m.forget(history.Process, m.deletesAppliedValue, history.Poll, history.Process)
		}},
		{"a replica keeps a deleted value", "deleted-key-returns", (*model).keepDeletedValue},
	}
	shareBugs = []bug{
		{"an accept is forgotten", "accepted-redelivery", (*model).forgetAccept},
		{"a record is accepted unprocessed", "lost-delivery", func(m *model) bool {
			return m.forget(history.Read, m.plain, history.Process)
		}},
		{"a shared record is lost", "lost-write", func(m *model) bool {
			return m.forget(history.Read, m.plain, history.Read)
		}},
	}
)

// forget picks a record by an event that fits, and drops its events of some types.
func (m *model) forget(by history.Type, fits func(history.Event) bool, types ...history.Type) bool {
	i := m.find(by, fits)
	if i >= 0 {
		id := m.events[i].ID
		m.events = slices.DeleteFunc(m.events, func(e history.Event) bool {
			return e.ID == id && slices.Contains(types, e.Type)
		})
	}
	return i >= 0
}

// loseBeforeExpiry has the live read go straight past a record that retention takes later.
func (m *model) loseBeforeExpiry() bool {
	return m.forget(history.LiveRead, func(e history.Event) bool {
		var next history.Event
		for _, o := range m.events {
			live := (o.Type == history.LiveRead || o.Type == history.LiveSeek) && o.Partition == e.Partition
			if live && o.ID == e.ID {
				next = history.Event{}
			} else if live && (next.Type == 0 || o.Offset <= e.Offset) {
				next = o
			}
		}
		return m.removed[e.ID] && m.plain(e) && next.Type == history.LiveRead
	}, history.LiveRead, history.Read)
}

// committedOfKey returns the committed records that were ever in the log with the key of an event's, in order.
func (m *model) committedOfKey(e history.Event) []uint64 {
	return slices.DeleteFunc(slices.Clone(m.logs[e.Partition]), func(id uint64) bool {
		return e.Topic != mainTopic || m.sends[id].Key != m.sends[e.ID].Key || m.outcomes[m.sends[id].Txn] != history.OK
	})
}

// isLastValue says that a record ends its key, and that no tombstone of that key is in doubt.
func (m *model) isLastValue(e history.Event) bool {
	ids := m.committedOfKey(e)
	return m.plain(e) && ids[len(ids)-1] == e.ID && m.sends[e.ID].Text == 0 &&
		m.find(history.Send, func(s history.Event) bool {
			return s.Key == m.sends[e.ID].Key && s.Text == tombstoneText && !m.plain(s)
		}) < 0
}

// deletesAppliedValue says that a tombstone ends its key, and follows a value that the group has processed.
func (m *model) deletesAppliedValue(e history.Event) bool {
	ids := m.committedOfKey(e)
	if len(ids) < 2 || ids[len(ids)-1] != e.ID || m.sends[e.ID].Text != tombstoneText || !m.plain(e) {
		return false
	}
	return m.done[ids[len(ids)-2]] && m.sends[ids[len(ids)-2]].Text == 0
}

// keepDeletedValue gives the final read the first record of a key, and not the tombstone that ends it.
func (m *model) keepDeletedValue() bool {
	i := m.find(history.Sent, func(e history.Event) bool {
		if e.Topic = mainTopic; e.Outcome != history.OK || !m.plain(e) {
			return false
		}
		ids := m.committedOfKey(e)
		return ids[len(ids)-1] == e.ID && m.sends[e.ID].Text == tombstoneText && m.sends[ids[0]].Text == 0 &&
			slices.Index(m.logs[e.Partition], ids[0]) >= m.starts[e.Partition]
	})
	if i < 0 {
		return false
	}
	read := m.events[i]
	read.Topic = mainTopic
	ids := m.committedOfKey(read)
	read.Type, read.ID, read.Offset = history.Read, ids[0], int64(slices.Index(m.logs[read.Partition], ids[0]))
	m.events = slices.DeleteFunc(m.events, func(e history.Event) bool {
		return e.Type == history.Read && slices.Contains(ids, e.ID)
	})
	m.events = slices.Insert(m.events, len(m.events)-1, read)
	return true
}

// forgetAccept has a broker hand out again what it has just confirmed.
func (m *model) forgetAccept() bool {
	i := m.find(history.ShareAck, func(e history.Event) bool { return e.Key == acceptKey && e.Outcome == history.OK })
	if i >= 0 {
		again := m.events[i]
		again.Type, again.Key, again.Outcome = history.ShareAcquire, 0, 0
		m.events = slices.Insert(m.events, i+1, again)
	}
	return i >= 0
}
