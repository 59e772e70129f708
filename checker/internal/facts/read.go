package facts

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// maxEvents keeps every row within 32 bits.
const maxEvents = math.MaxInt32

// reader is the state of the one pass over a history.
type reader struct {
	*Facts
	position, now int64
	// stepped is the last time at which the run took a step, or a fault was repaired.
	stepped int64

	// shown is the part of reserve that is for firings and changes.
	shown int64

	// lastPlace and lastPartition remember the last look-up.
	lastPlace     uint64
	lastPartition int
	txns          column.Index
	unsent        []unsent

	cursors    map[uint64]*cursor
	lastCursor *cursor
	// resets counts each client's crashes and aborts, after which it may stand anywhere.
	resets map[history.Name]int32
	// lastPollGroup spares most polls a look at PollGroups.
	lastPollGroup history.Name
}

// unsent is an observation of a record that had no Send yet.
type unsent struct {
	in    *Observations
	row   int
	id    uint64
	topic history.Name
}

// Read reads a history to its end.
func Read(from *history.Reader) (*Facts, error) {
	r := &reader{
		Facts: &Facts{
			Header: from.Header(), Text: shortened(from.Text), Txns: make([]Txn, 1), SendErrors: map[history.Name]int64{},
			PollGroups: map[history.Name]bool{}, partitions: map[uint64]int{},
		},
		lastPartition: -1, cursors: map[uint64]*cursor{}, resets: map[history.Name]int32{},
	}
	for {
		events, err := from.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if r.position+int64(len(events)) > maxEvents {
			return nil, fmt.Errorf("the history has more than %d events, the limit; record a shorter run", maxEvents)
		}
		for i := range events {
			if err := r.add(&events[i]); err != nil {
				return nil, fmt.Errorf("event %d, counted from 0: %w", r.position, err)
			}
			r.position++
		}
		from.Reserve(r.reserve())
	}
	r.Events = r.position
	r.End = r.now
	r.Truncated = from.Truncated()
	r.endStretches()
	r.addUnsent()
	r.ids.Seal()
	r.markRecords()
	r.buildLog()
	r.settleTxns()
	return r.Facts, r.gatherGroups()
}

func (r *reader) add(e *history.Event) error {
	r.now = max(r.now, e.Time.Microseconds())
	r.Names = max(r.Names, int(max(e.Client, e.Group, e.Topic, e.Key))+1)
	switch e.Type {
	case history.Send:
		return r.send(e)
	case history.Sent:
		return r.sent(e)
	case history.Poll:
		r.poll(e)
	case history.Process:
		r.observe(&r.Processes, e)
		r.Processes.Client.Add(int(e.Client))
		r.Processes.Group.Add(int(e.Group))
		r.Processes.Txn.Add(r.txn(e.Txn))
	case history.Read:
		partition := r.observe(&r.Entries, e)
		r.Partitions[partition].Final = true
	case history.TxnCommit, history.TxnAbort, history.TxnEnd:
		return r.stepTxn(e)
	default:
		r.other(e)
	}
	return nil
}

func (r *reader) stamp(s *Stamps) {
	s.Position.Append(r.position)
	s.Time.Append(r.now)
}

func (r *reader) send(e *history.Event) error {
	if e.ID == 0 || r.ids.Find(e.ID) >= 0 {
		return fmt.Errorf("a send has the id %d; each needs an id of its own, above 0", e.ID)
	}
	source := -1
	if e.Source != 0 {
		source = r.ids.Find(e.Source)
		if source < 0 {
			return fmt.Errorf("record %d derives from record %d, which no earlier send has", e.ID, e.Source)
		}
	}
	if index := r.txn(e.Txn); index > 0 {
		txn := &r.Txns[index]
		if txn.sender != 0 && txn.sender != e.Client+1 {
			return fmt.Errorf("two clients send in transaction %d; each transaction needs a number of its own in the whole history", e.Txn)
		}
		txn.sender = e.Client + 1
	}
	r.addRecord(e, source)
	r.Sent++
	return nil
}

func (r *reader) addRecord(e *history.Event, source int) int {
	s := &r.Sends
	record := r.ids.Add(e.ID)
	r.stamp(&s.Stamps)
	s.Client.Add(int(e.Client))
	s.Topic.Add(int(e.Topic))
	s.Key.Add(int(e.Key))
	s.Seq.Append(e.Seq)
	s.Sum.Append(int64(e.Sum))
	s.Value.Append(e.Value)
	s.Txn.Add(r.txn(e.Txn))
	if source < 0 {
		s.source.Add(0)
		s.root.Add(0)
	} else {
		s.source.Add(record - source)
		s.root.Add(record - r.Root(source))
	}
	r.ends.Append(0)
	return record
}

func (r *reader) sent(e *history.Event) error {
	record := r.ids.Find(e.ID)
	switch {
	case record < 0:
		return fmt.Errorf("the send of record %d ends, and no earlier event began it", e.ID)
	case r.EndOf(record) >= 0:
		return fmt.Errorf("the send of record %d ends for the second time", e.ID)
	case e.Outcome == 0:
		return fmt.Errorf("the send of record %d ends with no outcome", e.ID)
	}
	partition := -1
	offset := history.NoOffset
	if e.Partition >= 0 {
		partition = r.partition(history.Name(r.Sends.Topic.At(record)), e.Partition)
		offset = max(e.Offset, history.NoOffset)
	}
	r.stamp(&r.Ends.Stamps)
	r.Ends.Record.Add(record)
	r.Ends.Outcome.Add(int(e.Outcome))
	r.Ends.Partition.Add(partition)
	r.Ends.Offset.Append(offset)
	*r.ends.At(record) = int32(r.Ends.Outcome.Len())
	if e.Outcome != history.OK && e.Text != 0 {
		r.SendErrors[e.Text]++
	}
	return nil
}

// observe adds the columns that all observations have. It returns the partition, or -1 for an effect
// that has no place in a log.
func (r *reader) observe(in *Observations, e *history.Event) int {
	record := r.ids.Find(e.ID)
	partition := -1
	offset := history.NoOffset
	if e.Topic != 0 || e.Type != history.Process {
		partition = r.partition(e.Topic, e.Partition)
		offset = max(e.Offset, history.NoOffset)
	}
	switch {
	case record >= 0 && in == &r.Processes && (partition < 0 || r.Partitions[partition].Output):
		// Such an effect is not the record itself, so it has another topic and checksum.
	case record >= 0:
		r.compare(in, in.Len(), record, e.Sum, e.Topic)
	default:
		r.unsent = append(r.unsent, unsent{in, in.Len(), e.ID, e.Topic})
		in.late = append(in.late, 0)
		record = -len(in.late)
	}
	r.stamp(&in.Stamps)
	in.record.Add(record)
	in.Partition.Add(partition)
	in.Offset.Append(offset)
	return partition
}

// compare takes a checksum of zero for one that was not given.
func (r *reader) compare(in *Observations, row, record int, sum uint32, topic history.Name) {
	sent := r.Sends.Sum.At(record)
	wrongTopic := r.Sends.Topic.At(record) != int64(topic)
	if wrongTopic || sum != 0 && sent != 0 && sent != int64(sum) {
		r.Altered = append(r.Altered, Alteration{In: in, Row: row, WrongTopic: wrongTopic})
	}
}

// addUnsent gives a row to each record that was seen and never sent.
func (r *reader) addUnsent() {
	for _, s := range r.unsent {
		record := r.ids.Find(s.id)
		if record < 0 {
			record = r.addRecord(&history.Event{ID: s.id, Topic: s.topic}, -1)
		} else if record < r.Sent {
			r.Altered = append(r.Altered, Alteration{In: s.in, Row: s.row, Early: true})
		}
		s.in.late[-s.in.record.Int(s.row)-1] = int32(record)
	}
}

// doubled makes room for one more. Doubling copies less than append's growth by a quarter.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

func (r *reader) other(e *history.Event) {
	other := Event{*e, r.position}
	other.Time = time.Duration(r.now) * time.Microsecond
	switch e.Type {
	case history.Assign, history.Revoke, history.Seek:
		r.move(e)
		if r.Imported() {
			return // there are many, and they say nothing more
		}
	case history.Crash:
		r.reset(e.Client)
	case history.LogEnd:
		index := r.partition(e.Topic, e.Partition)
		p := &r.Partitions[index]
		p.End = e.Offset
		p.EndPosition = r.position
		p.Final = true
	case history.ReadEnd:
		index := r.partition(e.Topic, e.Partition)
		r.Partitions[index].Reached = max(r.Partitions[index].Reached, e.Offset)
	case history.Keep, history.Leader, history.EndOffset, history.Commit, history.GroupOffset, history.Drained:
		r.partition(e.Topic, e.Partition)
	case history.Probe:
		r.Probes = append(r.Probes, Probe{other, r.stepped})
	case history.Phase, history.FaultEnd:
		r.stepped = r.now
	}
	r.show(e)
	r.Others = append(r.Others, other)
}

func (r *reader) partition(topic history.Name, id int32) int {
	place := placeOf(topic, id)
	if place == r.lastPlace && r.lastPartition >= 0 {
		return r.lastPartition
	}
	index, known := r.partitions[place]
	if !known {
		index = len(r.Partitions)
		r.partitions[place] = index
		output := slices.ContainsFunc(r.Header.Groups, func(g history.Group) bool {
			return g.Output != "" && g.Output == r.Text(topic) && !slices.Contains(g.Topics, g.Output)
		})
		r.Partitions = append(r.Partitions, Partition{Topic: topic, ID: id, End: -1, Reached: -1, Output: output})
	}
	r.lastPlace = place
	r.lastPartition = index
	return index
}

func placeOf(topic history.Name, id int32) uint64 { return uint64(topic)<<32 | uint64(uint32(id)) }

// PartitionOf returns the index of the partition that one of Others names.
func (f *Facts) PartitionOf(e *Event) int { return f.partitions[placeOf(e.Topic, e.Partition)] }
