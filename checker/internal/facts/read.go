package facts

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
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

	// These remember the last look-up of a partition.
	lastTopic     history.Name
	lastID        int32
	lastPartition int
	// outputs holds the topics that are a group's Output, and not also its input.
	outputs map[string]bool
	txns    column.Index
	unsent  []unsent
	// sums holds each record's checksum, as sent.
	sums column.Paged[uint32]
	// derived says that some record derives from another, and outsideLog that some effect has no place in a log.
	derived, outsideLog bool

	cursors    column.Map[cursor]
	lastCursor *cursor
	// resets counts each client's crashes and aborts, after which it may stand anywhere.
	resets []int32
	// lastPollGroup spares most polls a look at PollGroups.
	lastPollGroup history.Name
}

// Read reads a history to its end.
func Read(from *history.Reader) (*Facts, error) {
	r := &reader{
		Facts: &Facts{
			Header: from.Header(), Text: shortened(from.Text), Txns: make([]Txn, 1),
			PollGroups: map[history.Name]bool{}, topics: map[string][]int{},
		},
		lastTopic: noTopic, outputs: map[string]bool{},
	}
	r.makeTables()
	for _, g := range r.Header.Groups {
		if g.Output != "" && !slices.Contains(g.Topics, g.Output) {
			r.outputs[g.Output] = true
		}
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
		if err := r.add(events); err != nil {
			return nil, fmt.Errorf("event %d, counted from 0: %w", r.position, err)
		}
		from.Reserve(r.reserve())
	}
	r.Events = r.position
	r.End = r.now
	r.Truncated = from.Truncated()
	return r.Facts, r.derive()
}

// derive works out what needs the whole history.
func (r *reader) derive() error {
	r.addUnsent()
	r.closeTables()
	r.ids.Seal()
	r.endStretches()
	// The log takes longest, so it is built beside the rest. Only transactions need it.
	var logging sync.WaitGroup
	defer logging.Wait()
	logging.Go(r.buildLog)
	r.markRecords()
	if len(r.Txns) > 1 {
		logging.Wait()
		r.settleTxns()
	}
	return r.gatherGroups()
}

func (r *reader) add(events []history.Event) (err error) {
	for i := range events {
		e := &events[i]
		r.now = max(r.now, e.Time.Microseconds())
		if names := history.Name(r.Names); e.Client >= names || e.Group >= names || e.Topic >= names || e.Key >= names {
			r.Names = int(max(e.Client, e.Group, e.Topic, e.Key)) + 1
		}
		switch e.Type {
		case history.Send:
			err = r.send(e)
		case history.Sent:
			err = r.sent(e)
		case history.Poll:
			r.poll(e)
		case history.Process:
			r.process(e)
		case history.Read:
			partition := r.observe(&r.Entries, e)
			r.Partitions[partition].Final = true
		case history.LiveRead:
			r.liveRead(e)
		case history.TxnCommit, history.TxnAbort, history.TxnEnd:
			err = r.stepTxn(e)
		default:
			r.other(e)
		}
		if err != nil {
			return err
		}
		r.position++
	}
	return nil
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
	case history.Keep, history.WireAssign, history.Leader, history.EndOffset, history.Commit, history.GroupOffset,
		history.Drained, history.OffsetDeleted, history.ShareAcquire, history.ShareAck:
		r.partition(e.Topic, e.Partition)
	case history.LogStart:
		r.logStart(other)
		return
	case history.LiveSeek:
		r.liveSeek(e)
		return
	case history.TopicRecreated:
		r.recreated(e.Topic)
	case history.Probe:
		r.Probes = append(r.Probes, Probe{other, r.stepped})
	case history.Phase, history.FaultEnd:
		r.stepped = r.now
	}
	r.show(e)
	r.Others = append(doubled(r.Others), other)
}

func (r *reader) partition(topic history.Name, id int32) int {
	if topic != r.lastTopic || id != r.lastID {
		r.findPartition(topic, id)
	}
	return r.lastPartition
}

func (r *reader) findPartition(topic history.Name, id int32) {
	index, added := r.partitions.Put(placeOf(topic, id))
	if added {
		*index = int32(len(r.Partitions))
		text := r.Text(topic)
		r.topics[text] = append(r.topics[text], int(*index))
		r.Partitions = append(doubled(r.Partitions), Partition{
			Topic: topic, ID: id, End: -1, Reached: -1,
			Output: r.outputs[text], Compacted: slices.Contains(r.Header.Compacted, text),
		})
	}
	r.lastTopic = topic
	r.lastID = id
	r.lastPartition = int(*index)
}

// noTopic is a name that no history can reach.
const noTopic = math.MaxUint32

func placeOf(topic history.Name, id int32) uint64 { return uint64(topic)<<32 | uint64(uint32(id)) }

// PartitionOf returns the index of the partition that one of Others names.
func (f *Facts) PartitionOf(e *Event) int {
	return int(f.partitions.Get(placeOf(e.Topic, e.Partition)))
}
