package facts

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Kafka removes records on purpose: all below a log's start, and in a compacted log a tombstone, or a record that a
// later one of its key supersedes. Such a record was in the log, so it gets an entry although the final read lacks it.
// The live read says what each offset held. Where that came too late, an acknowledgement or a poll is believed.

// Removed says that the final read lacks an entry, and that Kafka may have removed it on purpose.
func (l *Log) Removed(entry int) bool { return l.removed <= entry && entry < l.pastRemoved }

// Presumed says that an entry was Removed before the live read came to it.
func (l *Log) Presumed(entry int) bool { return l.presumed <= entry && entry < l.pastRemoved }

// RemovedEntries returns the range of those that are Removed.
func (l *Log) RemovedEntries() (from, to int) { return l.removed, l.pastRemoved }

// Compactable returns the position from which some replica's cleaner could have removed an entry, or Never.
// Replicas clean apart, so a consumer may miss an entry that the final read has.
func (l *Log) Compactable(entry int) int64 {
	if l.compactable == nil {
		return Never
	}
	return l.compactable[entry]
}

func (p *Partition) removes() bool { return p.Final && (p.Start > 0 || p.Compacted) }

func (f *Facts) anyRemoves() bool {
	return slices.ContainsFunc(f.Partitions, func(p Partition) bool { return p.removes() })
}

// candidate is a record that was at a place where the final read has none.
type candidate struct {
	copyOf
	// live is its row of the live read, or -1.
	live int
}

// keyPlace is one key in one partition, counted from 1.
type keyPlace struct {
	partition int
	key       int64
}

// remover finds the removed entries.
type remover struct {
	*Facts
	taken      map[location]bool
	entered    column.Bits
	candidates []candidate
	// last holds each key's highest offset.
	last map[keyPlace]int64
}

func (r *reader) enterRemoved() {
	if !r.anyRemoves() {
		return
	}
	m := &remover{r.Facts, map[location]bool{}, column.NewBits(r.Records()), nil, map[keyPlace]int64{}}
	for row := range r.Entries.Len() {
		m.take(m.copyIn(&r.Entries, row))
	}
	for _, p := range r.Partitions {
		for _, row := range p.live {
			if c := m.copyIn(&r.live, int(row)); m.isFree(c.location) {
				m.take(c)
				m.candidates = append(m.candidates, candidate{c, int(row)})
			}
		}
	}
	for end := range r.Ends.Record.Len() {
		record := r.Ends.Record.Int(end)
		txn := &r.Txns[r.Sends.Txn.At(record)]
		if history.Outcome(r.Ends.Outcome.At(end)) == history.OK && (txn.ID == 0 || txn.Reported == history.OK) {
			m.presume(copyOf{record, location{r.Ends.Offset.At(end), r.Ends.Partition.Int(end) + 1}})
		}
	}
	for row := range r.Polls.Len() {
		if c := m.copyIn(&r.Polls, row); c.record < r.Sent && !m.wasRefused(c.record) {
			m.presume(c)
		}
	}
	m.enter()
}

func (*remover) copyIn(in *Observations, row int) copyOf {
	return copyOf{in.Record(row), location{in.Offset.At(row), in.Partition.Int(row) + 1}}
}

// wasRefused is Aborted, for which it is too early.
func (m *remover) wasRefused(record int) bool {
	txn := &m.Txns[m.Sends.Txn.At(record)]
	end := m.EndOf(record)
	return txn.Reported == history.Fail || txn.abortInvoked && txn.Commit == Never ||
		end >= 0 && history.Outcome(m.Ends.Outcome.At(end)) == history.Fail
}

func (m *remover) isFree(at location) bool {
	if at.partition == 0 || at.offset < 0 {
		return false
	}
	p := &m.Partitions[at.partition-1]
	return p.removes() && at.offset < p.End && !m.taken[at]
}

func (m *remover) take(c copyOf) {
	m.entered.Add(c.record)
	if m.Partitions[c.partition-1].removes() {
		m.taken[c.location] = true
		key := keyPlace{c.partition, m.Sends.Key.At(c.record)}
		m.last[key] = max(m.last[key], c.offset)
	}
}

// presume believes a client, unless the live read has looked there. In a compacted log that proves nothing.
func (m *remover) presume(c copyOf) {
	if m.entered.Has(c.record) || !m.isFree(c.location) {
		return
	}
	if p := &m.Partitions[c.partition-1]; p.Compacted || !p.wasFollowed(c.offset) {
		m.take(c)
		m.candidates = append(m.candidates, candidate{c, -1})
	}
}

// enter adds the candidates that Kafka was allowed to remove. The others are lost.
func (m *remover) enter() {
	// A tombstone that got no answer may have been written and cleaned away unseen.
	mayBeDeleted := map[int64]bool{}
	for _, tombstone := range m.tombstones {
		record := int(tombstone)
		end := m.EndOf(record)
		unknown := end < 0 || history.Outcome(m.Ends.Outcome.At(end)) == history.Unknown
		if unknown && !m.entered.Has(record) && !m.wasRefused(record) {
			mayBeDeleted[m.Sends.Key.At(record)] = true
		}
	}
	log, entries := &m.Log, &m.Entries
	log.removed, log.presumed = entries.Len(), entries.Len()
	for _, c := range m.candidates {
		p := &m.Partitions[c.partition-1]
		key := m.Sends.Key.At(c.record)
		superseded := key != 0 && m.last[keyPlace{c.partition, key}] > c.offset || mayBeDeleted[key]
		if c.offset >= p.Start && (!p.Compacted || !superseded && !m.Tombstone(c.record)) {
			continue
		}
		entry := entries.Len()
		position, time := p.EndPosition, m.End
		if c.live >= 0 {
			position, time = m.live.Position.At(c.live), m.live.Time.At(c.live)
			log.presumed = entry + 1
		}
		entries.record.Set(entry, int64(c.record))
		entries.Partition.Set(entry, int64(c.partition-1))
		entries.Offset.Set(entry, c.offset)
		entries.Position.Set(entry, position)
		entries.Time.Set(entry, time)
		entries.rows.EndRow()
	}
	log.pastRemoved = entries.Len()
	entries.rows.Close()
}

// findUnwatched notes the records that the log lacks, and that may have been removed before anyone looked.
func (r *reader) findUnwatched() {
	if !r.anyRemoves() {
		return
	}
	gapped, compacted := map[history.Name]bool{}, map[history.Name]bool{}
	for _, p := range r.Partitions {
		gapped[p.Topic] = gapped[p.Topic] || !p.followedToStart()
		compacted[p.Topic] = p.Compacted
	}
	r.Log.unwatched = column.NewBits(r.Records())
	heldLater := map[[2]int64]bool{}
	for record := r.Sent - 1; record >= 0; record-- {
		topic := history.Name(r.Sends.Topic.At(record))
		key := [2]int64{int64(topic), r.Sends.Key.At(record)}
		if r.Log.Holds(record) {
			heldLater[key] = true
			continue
		}
		expired := gapped[topic]
		if end := r.EndOf(record); end >= 0 && r.Ends.Partition.At(end) >= 0 && r.Ends.Offset.At(end) >= 0 {
			txn := &r.Txns[r.Sends.Txn.At(record)]
			if txn.ID == 0 || txn.Reported == history.OK {
				continue // it has been presumed if it can be
			}
			p, offset := &r.Partitions[r.Ends.Partition.At(end)], r.Ends.Offset.At(end)
			expired = offset < p.Start && !p.wasFollowed(offset)
		}
		if expired || compacted[topic] && (heldLater[key] || r.Tombstone(record)) {
			r.Log.unwatched.Add(record)
		}
	}
}

func (r *reader) findCompactable() {
	if !slices.ContainsFunc(r.Partitions, func(p Partition) bool { return p.Compacted }) {
		return
	}
	r.Log.compactable = slices.Repeat([]int64{Never}, r.Entries.Len())
	for partition, p := range r.Partitions {
		if !p.Compacted {
			continue
		}
		firstLater := map[int64]int64{}
		for _, entry := range slices.Backward(r.Log.Of(partition)) {
			record := r.Entries.Record(int(entry))
			key := r.Sends.Key.At(record)
			if record >= r.Sent || key == 0 {
				continue
			}
			sent := r.Sends.Position.At(record)
			later, superseded := firstLater[key]
			cleaned := r.Log.Removed(int(entry)) && r.Entries.Offset.At(int(entry)) >= p.Start
			switch {
			case r.Tombstone(record), cleaned && !superseded:
				r.Log.compactable[entry] = sent
			case superseded:
				r.Log.compactable[entry] = later
			}
			if !superseded || sent < later {
				firstLater[key] = sent
			}
		}
	}
}
