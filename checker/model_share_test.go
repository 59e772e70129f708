package checker

import (
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// shareGroup is a model's share group. Locks run out, answers are late or lost, and deposed leaders still answer.
type shareGroup struct {
	members []history.Name
	leader  uint64
	// locks holds the delivery that has each record, and accepted the broker that took its accept.
	locks    map[uint64]*delivery
	accepted map[uint64]uint64
	open     []*delivery
}

// delivery is a run of offsets that a member has acquired.
type delivery struct {
	acquire history.Event
	// asked is the position of the request, and arrived says that the member has the answer.
	asked   int
	arrived bool
}

func (m *model) startShareGroup() {
	if !m.shares {
		return
	}
	m.header.Claim.Order = history.NoOrder
	if g := &m.header.Groups[0]; g.Sink == statusSink { // a status needs order
		g.Sink = ledgerSink
	}
	m.shareGroup = shareGroup{locks: map[uint64]*delivery{}, accepted: map[uint64]uint64{}}
	for range 1 + m.IntN(3) {
		m.members = append(m.members, m.newClient())
	}
	m.elect()
}

func (m *model) elect() {
	m.leader++
	clear(m.locks)
	for partition := range m.logs {
		e := inMainTopic(history.Leader, partition, 0)
		e.Value, e.Seq = int64(m.leader), int64(m.leader)
		m.emit(e)
	}
}

func (m *model) stepShareGroup() {
	if !m.shares {
		return
	}
	switch roll := m.IntN(20); {
	case roll < 6:
		m.acquire(m.IntN(len(m.logs)), m.leader)
	case roll == 6 && m.leader > 1:
		m.acquire(m.IntN(len(m.logs)), m.leader-1)
	case roll == 7:
		m.elect()
	case roll == 8:
		clear(m.locks)
	case len(m.open) > 0:
		m.advance(m.open[m.IntN(len(m.open))], m.IntN(4) == 0, history.Outcome(m.IntN(5)))
	}
}

func (m *model) drainShareGroup() {
	for partition := 0; m.shares && partition < len(m.logs); partition++ {
		for len(m.open) > 0 || m.acquire(partition, m.leader) {
			m.advance(m.open[0], false, history.OK)
		}
	}
}

// acquire takes the first records that are free. A deposed leader knows nothing of what its successor did.
func (m *model) acquire(partition int, broker uint64) bool {
	free := func(offset int) bool {
		if offset >= m.stable(partition) || !m.visible(partition, offset) {
			return false
		}
		id := m.logs[partition][offset]
		return (broker != m.leader || m.locks[id] == nil) && (m.accepted[id] == 0 || m.accepted[id] > broker)
	}
	for offset := range m.logs[partition] {
		if !free(offset) {
			continue
		}
		d := &delivery{acquire: inMainTopic(history.ShareAcquire, partition, offset), asked: len(m.events)}
		d.acquire.Client, d.acquire.Group, d.acquire.Op = m.members[m.IntN(len(m.members))], mainGroup, broker
		for last := offset + m.IntN(3); offset <= last && free(offset); offset++ {
			d.acquire.Value = int64(offset)
			if broker == m.leader {
				m.locks[m.logs[partition][offset]] = d
			}
		}
		m.open = append(m.open, d)
		// This takes up the moment of the request, so that nothing else happens in it.
		m.emit(history.Event{Type: history.Join, Client: d.acquire.Client, Group: mainGroup})
		return true
	}
	return false
}

// advance has a member get its records or, if it has them, release them or process and accept them.
// If heard is Unknown, the acknowledgement or its answer is lost.
func (m *model) advance(d *delivery, release bool, heard history.Outcome) {
	e := d.acquire
	ids := m.logs[e.Partition][e.Offset : e.Value+1]
	observe := func(t history.Type, key history.Name, i int) {
		m.emit(history.Event{
			Type: t, Client: e.Client, Group: mainGroup, Topic: mainTopic, Partition: e.Partition,
			Offset: e.Offset + int64(i), ID: ids[i], Sum: m.sends[ids[i]].Sum, Key: key,
		})
	}
	if !d.arrived {
		d.arrived = true
		e.Began = time.Duration(len(m.events)-d.asked) * time.Millisecond
		m.emit(e)
		for i := range ids {
			observe(history.Poll, sharedKey, i)
		}
		return
	}
	m.open = slices.DeleteFunc(m.open, func(o *delivery) bool { return o == d })
	e.Type, e.Key, e.Outcome = history.ShareAck, acceptKey, history.Fail
	if release {
		e.Key = releaseKey
	}
	lost := heard == history.Unknown && m.IntN(2) == 0
	for i, id := range ids {
		if !release && (!m.done[id] || m.header.Claim.Delivery == history.AtLeastOnce) {
			observe(history.Process, 0, i)
			m.apply(m.sends[id], e.Client)
		}
		if m.locks[id] == d {
			delete(m.locks, id)
			if !release && !lost {
				m.accepted[id] = e.Op
			}
			e.Outcome = history.OK
		}
	}
	if heard == history.Unknown {
		e.Outcome = heard
	}
	m.emit(e)
}
