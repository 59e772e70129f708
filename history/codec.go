package history

import (
	"encoding/binary"
	"errors"
	"math"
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
	r[fieldTime], r[fieldBegan] = int64(e.Time), int64(e.Began)
	r[fieldID], r[fieldSource], r[fieldTxn], r[fieldOp] = int64(e.ID), int64(e.Source), int64(e.Txn), int64(e.Op)
	r[fieldSeq], r[fieldOffset], r[fieldValue] = e.Seq, e.Offset, e.Value
	r[fieldSum], r[fieldPartition] = int64(e.Sum), int64(e.Partition)
	r[fieldClient], r[fieldGroup], r[fieldTopic] = int64(e.Client), int64(e.Group), int64(e.Topic)
	r[fieldKey], r[fieldText] = int64(e.Key), int64(e.Text)
}

func (r *row) store(e *Event) {
	e.Time, e.Began = time.Duration(r[fieldTime]), time.Duration(r[fieldBegan])
	e.ID, e.Source, e.Txn, e.Op = uint64(r[fieldID]), uint64(r[fieldSource]), uint64(r[fieldTxn]), uint64(r[fieldOp])
	e.Seq, e.Offset, e.Value = r[fieldSeq], r[fieldOffset], r[fieldValue]
	e.Sum, e.Partition = uint32(r[fieldSum]), int32(r[fieldPartition])
	e.Client, e.Group, e.Topic = Name(r[fieldClient]), Name(r[fieldGroup]), Name(r[fieldTopic])
	e.Key, e.Text = Name(r[fieldKey]), Name(r[fieldText])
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
	last[fieldTime], c.time = c.time, int64(at)

	start := len(dst)
	dst = slices.Grow(dst, block.Slack)
	out := dst[start : start+block.Slack]
	size, changed := 3, uint16(0)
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

// decodeEvents decodes a payload, which has block.Slack of spare capacity, into out's storage.
// The history has so far defined the names up to lastName.
func decodeEvents(out []Event, payload []byte, lastName Name) ([]Event, error) {
	var c eventCoder
	out = slices.Grow(out[:0], blockEvents)[:blockEvents]
	padded := payload[:len(payload)+block.Slack]
	count, at := 0, 0
	for ; at < len(payload); count++ {
		if count == len(out) {
			return nil, errors.New("it holds too many events")
		}
		// An event takes at most 147 bytes, so a byte indexes it with no bounds check.
		in := (*[block.Slack]byte)(padded[at:])
		typ := Type(in[0] & (1<<typeBits - 1))
		if typ == 0 || typ > lastType {
			return nil, errors.New("it holds an event of no known type")
		}
		last := &c.last[typ]
		last[fieldTime] = c.time
		size := uint(3)
		for changed := binary.LittleEndian.Uint16(in[1:]); changed != 0; changed &= changed - 1 {
			size = min(size, block.Slack-9)
			word := binary.LittleEndian.Uint64(in[size:])
			var u uint64
			if byte(word) != 0 {
				width := uint(bits.TrailingZeros64(word)) + 1
				u = word >> (width & 63) & (math.MaxUint64 >> ((64 - 7*width) & 63))
				size += width
			} else {
				u = binary.LittleEndian.Uint64(in[size+1:])
				size += 9
			}
			last[bits.TrailingZeros16(changed)&15] += int64(u>>1) ^ -int64(u&1)
		}
		at += int(size)
		c.time = last[fieldTime]
		e := &out[count]
		last.store(e)
		e.Type, e.Outcome = typ, Outcome(in[0]>>typeBits)
		if e.highestName() > lastName {
			return nil, errors.New("it uses a name that no earlier block defines")
		}
	}
	if at != len(payload) {
		return nil, errors.New("its last event is incomplete")
	}
	return out[:count], nil
}
