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
	time int64
	last [lastType + 1]row
}

func (c *eventCoder) append(dst []byte, e *Event, at time.Duration) []byte {
	var now row
	now.load(e)
	now[fieldTime] = int64(at)
	last := &c.last[e.Type]
	last[fieldTime] = c.time
	c.time = int64(at)

	start := len(dst)
	dst = slices.Grow(dst, block.Slack)
	out := dst[start : start+block.Slack]
	size := 3
	changed := uint16(0)
	for f, value := range &now {
		if change := value - last[f]; change != 0 {
			changed |= 1 << f
			size += putNumber(out[size:], change)
			last[f] = value
		}
	}
	out[0] = byte(e.Type) | byte(e.Outcome)<<typeBits
	binary.LittleEndian.PutUint16(out[1:], changed)
	return dst[:start+size]
}

// putNumber writes v, zigzagged, in one to nine bytes. The trailing zeros of the first byte
// count the bytes that follow, so a decoder needs no branch for each byte.
func putNumber(out []byte, v int64) int {
	u := uint64(v<<1) ^ uint64(v>>63)
	if u >= 1<<56 {
		out[0] = 0
		binary.LittleEndian.PutUint64(out[1:], u)
		return 9
	}
	size := (bits.Len64(u|1) + 6) / 7
	binary.LittleEndian.PutUint64(out, (u<<1|1)<<(size-1))
	return size
}
