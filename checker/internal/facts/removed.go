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

// MayBeDeleted says that an entry is Removed, and that a tombstone which nobody saw may have followed it.
func (l *Log) MayBeDeleted(entry int) bool { return l.mayBeDeleted[entry] }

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
	// unseen holds, by topic and key, the sends that may have been written and cleaned away before anyone saw them.
	unseen map[[2]int64]unseenSends
	// highestFree holds each partition's highest offset at which no record is known, or -1.
	highestFree []int64
}

// unseenSends has the position of the first, and says whether any is a tombstone.
type unseenSends struct {
	first     int64
	tombstone bool
}

// enterRemoved returns nil if no partition removes records.
func (r *reader) enterRemoved() *remover {
	if !r.anyRemoves() {
		return nil
	}
	m := &remover{
		Facts: r.Facts, taken: map[location]bool{}, entered: column.NewBits(r.Records()),
		last: map[keyPlace]int64{}, unseen: map[[2]int64]unseenSends{},
	}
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
	return m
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

func (m *remover) findUnseen() {
	for record := range m.Sent {
		txn, end := &m.Txns[m.Sends.Txn.At(record)], m.EndOf(record)
		placed := end >= 0 && history.Outcome(m.Ends.Outcome.At(end)) == history.OK && m.Ends.Offset.At(end) >= 0
		if m.entered.Has(record) || m.wasRefused(record) || placed && (txn.ID == 0 || txn.Reported == history.OK) {
			continue
		}
		key := [2]int64{m.Sends.Topic.At(record), m.Sends.Key.At(record)}
		sends, known := m.unseen[key]
		if !known {
			sends.first = m.Sends.Position.At(record)
		}
		sends.tombstone = sends.tombstone || m.Tombstone(record)
		m.unseen[key] = sends
	}
	for partition, p := range m.Partitions {
		offset := p.End - 1
		for m.taken[location{offset, partition + 1}] {
			offset--
		}
		m.highestFree = append(m.highestFree, offset)
	}
}

// unseenAfter returns the unseen sends of a record's key, if its compacted log has room for one after it.
func (m *remover) unseenAfter(c copyOf) (_ unseenSends, found bool) {
	p := &m.Partitions[c.partition-1]
	if !p.Compacted || m.highestFree[c.partition-1] <= c.offset {
		return unseenSends{}, false
	}
	sends, found := m.unseen[[2]int64{int64(p.Topic), m.Sends.Key.At(c.record)}]
	return sends, found
}

// cleanable says whether the cleaner may have removed a record from a place.
func (m *remover) cleanable(c copyOf) bool {
	key := m.Sends.Key.At(c.record)
	unseen, _ := m.unseenAfter(c)
	return m.Partitions[c.partition-1].Compacted &&
		(key != 0 && m.last[keyPlace{c.partition, key}] > c.offset || unseen.tombstone || m.Tombstone(c.record))
}

// enter adds the candidates that Kafka was allowed to remove. The others are lost.
func (m *remover) enter() {
	m.findUnseen()
	log, entries := &m.Log, &m.Entries
	log.removed, log.presumed = entries.Len(), entries.Len()
	for _, c := range m.candidates {
		p := &m.Partitions[c.partition-1]
		if c.offset >= p.Start && !m.cleanable(c.copyOf) {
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
func (r *reader) findUnwatched(m *remover) {
	if m == nil {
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
		gone := gapped[topic] || compacted[topic] && (heldLater[key] || r.Tombstone(record))
		if end := r.EndOf(record); end >= 0 && r.Ends.Partition.At(end) >= 0 && r.Ends.Offset.At(end) >= 0 {
			txn := &r.Txns[r.Sends.Txn.At(record)]
			if txn.ID == 0 || txn.Reported == history.OK {
				continue // it has been presumed if it can be
			}
			at := location{r.Ends.Offset.At(end), r.Ends.Partition.Int(end) + 1}
			p := &r.Partitions[at.partition-1]
			gone = at.offset < p.Start && !p.wasFollowed(at.offset) || m.cleanable(copyOf{record, at})
		}
		if gone {
			r.Log.unwatched.Add(record)
		}
	}
}

func (r *reader) findCompactable(m *remover) {
	if !slices.ContainsFunc(r.Partitions, func(p Partition) bool { return p.Compacted }) {
		return
	}
	r.Log.compactable = slices.Repeat([]int64{Never}, r.Entries.Len())
	r.Log.mayBeDeleted = map[int]bool{}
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
			switch {
			case r.Tombstone(record):
				r.Log.compactable[entry] = sent
			case superseded:
				r.Log.compactable[entry] = later
			}
			if r.Log.Removed(int(entry)) {
				unseen, found := m.unseenAfter(m.copyIn(&r.Entries, int(entry)))
				if unseen.tombstone || found && superseded {
					r.Log.compactable[entry] = min(r.Log.compactable[entry], max(sent, unseen.first))
				}
				if unseen.tombstone {
					r.Log.mayBeDeleted[int(entry)] = true
				}
			}
			if !superseded || sent < later {
				firstLater[key] = sent
			}
		}
	}
}
