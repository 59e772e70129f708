package checker

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// The names of a modelled history, in the order in which encode gives them out.
const (
	mainTopic history.Name = 1 + iota
	outTopic
	mainGroup
	outGroup
	endPhase
	tombstoneText
	sharedKey
	acceptKey
	releaseKey
	firstKey
	firstClient = firstKey + 4
	lastName    = firstClient + 40
)

func nameText(n history.Name) string {
	words := []string{history.PhaseEnd, history.Tombstone, history.SharedPoll, history.AckAccept, history.AckRelease}
	if endPhase <= n && n < firstKey {
		return words[n-endPhase]
	}
	return fmt.Sprint("n", n)
}

// encode puts the events a millisecond apart. The Began of each says how long it took.
func encode(h history.Header, events []history.Event) []byte {
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, h)
	for n := range lastName {
		w.Name(nameText(n + 1))
	}
	for i, e := range events {
		e.Time = time.Duration(i) * time.Millisecond
		e.Began = e.Time - e.Began
		w.Append(e)
	}
	_ = w.Close()
	return file.Bytes()
}

// features say what a model's topic and group are, beyond a log that keeps all and members that own partitions.
type features struct{ expires, compacts, shares bool }

// model is a correct log with correct clients. They overlap, fail, lose answers, abort and crash.
type model struct {
	*rand.Rand
	features
	removals
	shareGroup
	header history.Header
	events []history.Event

	sends     map[uint64]history.Event
	logs      [][]uint64 // by partition; 0 is a marker
	outcomes  map[uint64]history.Outcome
	timedOut  []uint64 // sends that got no answer, and may yet be written
	producers []*modelProducer
	consumers []*modelConsumer
	clients   history.Name
	counter   uint64
	outputs   []uint64
	done      map[uint64]bool
	state     map[history.Name]int64
}

type modelProducer struct {
	name          history.Name
	transactional bool
	txn           uint64
	seq           int64
	unwritten     []uint64
	unanswered    []history.Event
}

type modelConsumer struct {
	name       history.Name
	next       int
	generation int64
}

func newModel(seed uint64) *model { return newModelWith(seed, features{}) }

func newModelWith(seed uint64, f features) *model {
	m := &model{
		features: f,
		Rand:     rand.New(rand.NewPCG(seed, 1)), clients: firstClient, sends: map[uint64]history.Event{},
		outcomes: map[uint64]history.Outcome{0: history.OK}, done: map[uint64]bool{}, state: map[history.Name]int64{},
	}
	m.header.Claim = history.Claim{Delivery: Deliveries()[m.IntN(3)], Order: history.KeyOrder}
	m.header.Groups = []history.Group{{
		Name: nameText(mainGroup), Topics: []string{nameText(mainTopic)},
		Sink: []string{"", ledgerSink, statusSink}[m.IntN(3)],
	}}
	if m.IntN(3) == 0 {
		m.header.Groups = append(m.header.Groups,
			history.Group{Name: nameText(outGroup), Topics: []string{nameText(outTopic)}})
	}
	m.logs = make([][]uint64, 1+m.IntN(3))
	m.startRemovals()
	m.startShareGroup()
	for partition := range m.logs {
		m.consumers = append(m.consumers, new(modelConsumer))
		m.replace(partition)
	}
	for i := range 1 + m.IntN(3)*m.IntN(4) {
		m.producers = append(m.producers, &modelProducer{name: m.newClient(), transactional: i > 0 && m.IntN(2) == 0})
	}
	for range 1 + firstClient - firstKey { // so that some key has two records
		m.invoke(m.producers[0])
	}
	m.settle(m.producers[0])
	for range m.IntN(80) {
		m.step()
		m.stepRemovals()
		m.stepShareGroup()
	}
	m.finish()
	return m
}

func (m *model) emit(e history.Event) { m.events = append(m.events, e) }

func (m *model) next() uint64 {
	m.counter++
	return m.counter
}

func (m *model) newClient() history.Name {
	m.clients++
	return m.clients
}

func (m *model) step() {
	p := m.producers[m.IntN(len(m.producers))]
	partition := m.IntN(len(m.logs))
	roll := m.IntN(20)
	switch {
	case roll < 5:
		m.invoke(p)
	case roll < 9:
		m.write(p)
	case roll < 12:
		m.answer(p)
	case roll == 12 && len(p.unwritten) > 0:
		id := p.unwritten[0]
		outcome := []history.Outcome{history.Fail, history.Unknown}[m.IntN(2)]
		p.unwritten = p.unwritten[1:]
		if outcome == history.Unknown && p.txn == 0 {
			m.timedOut = append(m.timedOut, id)
		}
		m.emit(history.Event{Type: history.Sent, ID: id, Outcome: outcome, Partition: -1, Offset: -1})
	case roll == 13 && len(m.timedOut) > 0:
		m.append(m.timedOut[0])
		m.timedOut = m.timedOut[1:]
	case roll == 14:
		m.settle(p)
	case roll == 15 && m.clients < lastName-1:
		m.replace(partition)
	case roll == 16:
		m.emit(history.Event{
			Type: history.EndOffset, Topic: mainTopic, Partition: int32(partition),
			Offset: int64(len(m.logs[partition])),
		})
	default:
		m.poll(partition, 1+m.IntN(3))
	}
}

func (m *model) invoke(p *modelProducer) {
	if p.transactional && p.txn == 0 {
		p.txn = m.next()
	}
	p.seq++
	id := m.next()
	m.sends[id] = history.Event{
		Type: history.Send, Client: p.name, Topic: mainTopic, Key: firstKey + history.Name(m.IntN(4)),
		ID: id, Seq: p.seq,
		Sum: uint32(id), Value: int64(1 + m.IntN(9)), Txn: p.txn,
	}
	if send := m.sends[id]; m.compacts && m.IntN(4) == 0 {
		send.Text, send.Value = tombstoneText, 0
		m.sends[id] = send
	}
	m.emit(m.sends[id])
	p.unwritten = append(p.unwritten, id)
}

func (m *model) append(id uint64) history.Event {
	partition := int(m.sends[id].Key) % len(m.logs)
	m.logs[partition] = append(m.logs[partition], id)
	return history.Event{
		Type: history.Sent, ID: id, Outcome: history.OK,
		Partition: int32(partition), Offset: int64(len(m.logs[partition]) - 1),
	}
}

func (m *model) write(p *modelProducer) {
	if len(p.unwritten) > 0 {
		p.unanswered = append(p.unanswered, m.append(p.unwritten[0]))
		p.unwritten = p.unwritten[1:]
	}
}

func (m *model) answer(p *modelProducer) {
	if len(p.unanswered) > 0 {
		m.emit(p.unanswered[0])
		p.unanswered = p.unanswered[1:]
	}
}

// settle ends a producer's sends and its transaction.
func (m *model) settle(p *modelProducer) {
	for len(p.unwritten)+len(p.unanswered) > 0 {
		m.write(p)
		m.answer(p)
	}
	if p.txn == 0 {
		return
	}
	actual := history.OK
	invoked := history.TxnCommit
	reported := []history.Outcome{history.OK, history.OK, history.Fail, history.Unknown}[m.IntN(4)]
	if reported == history.Fail {
		actual = history.Fail
		invoked = history.TxnAbort
	} else if reported == history.Unknown && m.IntN(2) == 0 {
		actual = history.Fail
	}
	m.emit(history.Event{Type: invoked, Client: p.name, Txn: p.txn})
	m.outcomes[p.txn] = actual
	for partition := range m.logs {
		m.logs[partition] = append(m.logs[partition], 0)
	}
	m.poll(m.IntN(len(m.logs)), m.IntN(3))
	m.emit(history.Event{Type: history.TxnEnd, Client: p.name, Txn: p.txn, Outcome: reported})
	p.txn = 0
}

// replace crashes a partition's consumer. Its successor starts somewhere before.
func (m *model) replace(partition int) {
	if m.shares {
		return
	}
	c := m.consumers[partition]
	if c.name != 0 {
		m.emit(history.Event{Type: history.Crash, Client: c.name})
	}
	*c = modelConsumer{m.newClient(), m.IntN(c.next + 1), c.generation + 1}
	m.emit(history.Event{
		Type: history.Assign, Client: c.name, Group: mainGroup,
		Topic: mainTopic, Partition: int32(partition), Value: c.generation,
	})
}

func (m *model) poll(partition, most int) {
	if m.shares {
		return
	}
	c := m.consumers[partition]
	log := m.logs[partition]
	op := m.next()
	for ; most > 0 && c.next < len(log) && m.outcomes[m.sends[log[c.next]].Txn] != 0; c.next++ {
		send := m.sends[log[c.next]]
		if !m.visible(partition, c.next) {
			continue
		}
		most--
		e := history.Event{
			Type: history.Poll, Client: c.name, Group: mainGroup, Topic: mainTopic, Partition: int32(partition),
			Offset: int64(c.next), ID: send.ID, Sum: send.Sum, Op: op,
		}
		m.emit(e)
		e.Type = history.Process
		if m.done[send.ID] && m.header.Claim.Delivery != history.AtLeastOnce {
			continue
		}
		m.emit(e)
		m.apply(send, c.name)
	}
}

// visible says whether a reader gets a record at an offset.
func (m *model) visible(partition, offset int) bool {
	id := m.logs[partition][offset]
	return id != 0 && m.outcomes[m.sends[id].Txn] == history.OK && !m.removed[id]
}

// stable returns the offset of the first record whose transaction is open, or else the log's end.
func (m *model) stable(partition int) int {
	log := m.logs[partition]
	if open := slices.IndexFunc(log, func(id uint64) bool { return m.outcomes[m.sends[id].Txn] == 0 }); open >= 0 {
		return open
	}
	return len(log)
}

func (m *model) apply(send history.Event, client history.Name) {
	m.done[send.ID] = true
	if m.header.Groups[0].Sink == statusSink {
		m.state[send.Key] = 0
	}
	m.state[send.Key] += send.Value
	if send.Text == tombstoneText {
		delete(m.state, send.Key)
	}
	if len(m.header.Groups) == 1 {
		return
	}
	output := send
	output.ID = m.next()
	output.Source = send.ID
	output.Client = client
	output.Text = 0
	output.Topic = outTopic
	output.Txn = 0
	output.Seq = int64(len(m.outputs))
	m.sends[output.ID] = output
	m.emit(output)
	m.emit(history.Event{Type: history.Sent, ID: output.ID, Outcome: history.OK, Offset: int64(len(m.outputs))})
	m.outputs = append(m.outputs, output.ID)
}

func (m *model) finish() {
	for _, p := range m.producers {
		m.settle(p)
	}
	type log struct {
		topic, group history.Name
		partition    int32
		ids          []uint64
	}
	var logs []log
	for partition, ids := range m.logs {
		m.poll(partition, len(ids))
		logs = append(logs, log{mainTopic, mainGroup, int32(partition), ids})
	}
	m.drainShareGroup()
	m.finishRemovals()
	for offset, id := range m.outputs {
		for _, t := range []history.Type{history.Poll, history.Process} {
			m.emit(history.Event{
				Type: t, Client: firstClient, Group: outGroup, Topic: outTopic, Offset: int64(offset), ID: id,
			})
		}
	}
	if len(m.outputs) > 0 {
		logs = append(logs, log{outTopic, outGroup, 0, m.outputs})
	}
	for key := firstKey; key < firstClient; key++ {
		if value, set := m.state[key]; set && m.header.Groups[0].Sink != "" {
			m.emit(history.Event{Type: history.State, Group: mainGroup, Key: key, Value: value})
		}
	}
	for _, t := range []history.Type{history.Drained, history.LogEnd, history.Read, history.ReadEnd} {
		for _, l := range logs {
			for offset, id := range l.ids {
				if t == history.Read && id != 0 && m.outcomes[m.sends[id].Txn] == history.OK && !m.removed[id] {
					m.emit(history.Event{
						Type: t, Topic: l.topic, Partition: l.partition, Offset: int64(offset),
						ID: id, Sum: m.sends[id].Sum,
					})
				}
			}
			if t != history.Read {
				m.emit(history.Event{
					Type: t, Group: l.group, Topic: l.topic, Partition: l.partition, Offset: int64(len(l.ids)),
				})
			}
		}
	}
	m.emit(history.Event{Type: history.Phase, Text: endPhase})
}

// find returns the index of a random event of a type that fits, or -1.
func (m *model) find(t history.Type, fits func(history.Event) bool) int {
	for _, i := range m.Perm(len(m.events)) {
		if m.events[i].Type == t && fits(m.events[i]) {
			return i
		}
	}
	return -1
}

// plain says whether a record was acknowledged outside any transaction.
func (m *model) plain(e history.Event) bool {
	send := m.sends[e.ID]
	return send.Txn == 0 && send.Topic == mainTopic && slices.ContainsFunc(m.events, func(s history.Event) bool {
		return s.Type == history.Sent && s.ID == e.ID && s.Outcome == history.OK
	})
}
