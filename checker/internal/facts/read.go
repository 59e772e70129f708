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

// Read reads a history to its end.
func Read(from *history.Reader) (*Facts, error) {
	r := &reader{
		Facts: &Facts{
			Header: from.Header(), Text: shortened(from.Text), Txns: make([]Txn, 1),
			SendErrors: map[history.Name]int64{},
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

func (r *reader) other(e *history.Event) {
	other := Event{*e, r.position}
	other.Time = time.Duration(r.now) * time.Microsecond
	switch e.Type {
	case history.Assign, history.Revoke, history.Seek:
		r.move(e)
		if r.Imported() {
			return // there are many, and they say nothing more
		}
	case history.Exempt, history.Input, history.Output, history.Deduplicated:
		r.effect(other)
		return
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
