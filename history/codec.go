package history

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history/internal/block"
)

// field is the place of one of Event's numbers in a row, and its bit in a fieldSet. The order is
// part of the native format.
type field int

const (
	fieldTime field = iota
	fieldBegan
	fieldID
	fieldSource
	fieldTxn
	fieldOp
	fieldSeq
	fieldOffset
	fieldValue
	fieldSum
	fieldPartition
	fieldClient
	fieldGroup
	fieldTopic
	fieldKey
	fieldText
	rowFields
)

// row is an Event without its type and outcome, in a form that loops can index.
type row [rowFields]int64

func (r *row) load(e *Event) {
	r[fieldTime] = int64(e.Time)
	r[fieldBegan] = int64(e.Began)
	r[fieldID] = int64(e.ID)
	r[fieldSource] = int64(e.Source)
	r[fieldTxn] = int64(e.Txn)
	r[fieldOp] = int64(e.Op)
	r[fieldSeq] = e.Seq
	r[fieldOffset] = e.Offset
	r[fieldValue] = e.Value
	r[fieldSum] = int64(e.Sum)
	r[fieldPartition] = int64(e.Partition)
	r[fieldClient] = int64(e.Client)
	r[fieldGroup] = int64(e.Group)
	r[fieldTopic] = int64(e.Topic)
	r[fieldKey] = int64(e.Key)
	r[fieldText] = int64(e.Text)
}

func (r *row) store(e *Event) {
	e.Time = time.Duration(r[fieldTime])
	e.Began = time.Duration(r[fieldBegan])
	e.ID = uint64(r[fieldID])
	e.Source = uint64(r[fieldSource])
	e.Txn = uint64(r[fieldTxn])
	e.Op = uint64(r[fieldOp])
	e.Seq = r[fieldSeq]
	e.Offset = r[fieldOffset]
	e.Value = r[fieldValue]
	e.Sum = uint32(r[fieldSum])
	e.Partition = int32(r[fieldPartition])
	e.Client = Name(r[fieldClient])
	e.Group = Name(r[fieldGroup])
	e.Topic = Name(r[fieldTopic])
	e.Key = Name(r[fieldKey])
	e.Text = Name(r[fieldText])
}

func (e *Event) highestName() Name { return max(e.Client, e.Group, e.Topic, e.Key, e.Text) }

const (
	// blockEvents is the most events in a block. Decoded, they fit a core's second-level cache.
	blockEvents = 2048
	// typeBits is the width of the type in an event's first byte. The outcome has the rest.
	typeBits = 6
)

// eventCoder holds what the events of one block are coded against. An event is a byte of type
// and outcome, sixteen bits that say which fields changed, and the changes. Time changes from the
// previous event; the other fields from the previous event of the same type.
type eventCoder struct {
	time time.Duration
	last [lastType + 1]Event

	// out holds the event under way, of which size bytes are written.
	out     *codedEvent
	size    int
	changed fieldSet
}

func (c *eventCoder) append(dst []byte, e *Event, at time.Duration) []byte {
	start := len(dst)
	dst = slices.Grow(dst, block.Slack)
	c.out = (*codedEvent)(dst[start : start+block.Slack])
	c.size = 3
	c.changed = 0
	last := &c.last[e.Type]
	c.change(fieldTime, int64(at-c.time))
	c.change(fieldBegan, int64(e.Began-last.Began))
	c.change(fieldID, int64(e.ID-last.ID))
	c.change(fieldSource, int64(e.Source-last.Source))
	c.change(fieldTxn, int64(e.Txn-last.Txn))
	c.change(fieldOp, int64(e.Op-last.Op))
	c.change(fieldSeq, e.Seq-last.Seq)
	c.change(fieldOffset, e.Offset-last.Offset)
	c.change(fieldValue, e.Value-last.Value)
	c.change(fieldSum, int64(e.Sum)-int64(last.Sum))
	c.change(fieldPartition, int64(e.Partition)-int64(last.Partition))
	c.change(fieldClient, int64(e.Client)-int64(last.Client))
	c.change(fieldGroup, int64(e.Group)-int64(last.Group))
	c.change(fieldTopic, int64(e.Topic)-int64(last.Topic))
	c.change(fieldKey, int64(e.Key)-int64(last.Key))
	c.change(fieldText, int64(e.Text)-int64(last.Text))
	c.time = at
	*last = *e
	c.out[0] = byte(e.Type) | byte(e.Outcome)<<typeBits
	binary.LittleEndian.PutUint16(c.out[1:], uint16(c.changed))
	return dst[:start+c.size]
}

func (c *eventCoder) change(f field, by int64) {
	if by != 0 {
		c.put(f, by)
	}
}

// put writes a field's change, zigzagged, in one to nine bytes. The trailing zeros of the first byte
// count the bytes that follow, so a decoder needs no branch for each byte.
func (c *eventCoder) put(f field, by int64) {
	c.changed |= 1 << (f & 15)
	at := uint8(c.size)
	switch u := uint64(by<<1) ^ uint64(by>>63); {
	case u < 1<<7:
		c.out[at] = byte(u<<1 | 1)
		c.size++
	case u < 1<<56:
		size := uint(bits.Len64(u)+6) / 7
		binary.LittleEndian.PutUint64(c.out[at:], (u<<1|1)<<(size-1))
		c.size += int(size)
	default:
		c.out[at] = 0
		binary.LittleEndian.PutUint64(c.out[at+1:], u)
		c.size += 9
	}
}
