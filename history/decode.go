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

// codedEvent begins with an event as eventCoder wrote it. That takes at most 147 bytes, so a byte
// indexes it with no check of bounds.
type codedEvent [block.Slack]byte

// decodeEvents decodes a payload, which has block.Slack of spare capacity, into out's storage.
// The history has so far defined the names up to lastName.
func decodeEvents(out []Event, payload []byte, lastName Name) ([]Event, error) {
	var last [lastType + 1]*Event
	var zero Event
	for typ := range last {
		last[typ] = &zero
	}
	out = slices.Grow(out[:0], blockEvents)[:blockEvents]
	now := time.Duration(0)
	count, at := 0, 0
	for ; at < len(payload); count++ {
		if count >= len(out) {
			return nil, errors.New("it holds too many events")
		}
		in := (*codedEvent)(payload[at : at+block.Slack])
		typ := Type(in[0] & (1<<typeBits - 1))
		if typ == 0 || typ > lastType {
			return nil, errors.New("it holds an event of no known type")
		}
		e := &out[count]
		*e = *last[typ]
		last[typ] = e
		e.Time = now
		e.Type = typ
		e.Outcome = Outcome(in[0] >> typeBits)
		at += in.apply(e)
		now = e.Time
		if in.changed() >= 1<<fieldClient && e.highestName() > lastName {
			return nil, errors.New("it uses a name that no earlier block defines")
		}
	}
	if at != len(payload) {
		return nil, errors.New("its last event is incomplete")
	}
	return out[:count], nil
}

func (in *codedEvent) changed() fieldSet { return fieldSet(binary.LittleEndian.Uint16(in[1:])) }

// apply adds the event's changes to e, and returns the event's size. With a branch of its own for each
// field, it takes half the time of a loop over them.
func (in *codedEvent) apply(e *Event) int {
	changed := in.changed()
	at := uint8(3)
	var by int64
	if changed.has(fieldTime) {
		by, at = in.number(at)
		e.Time += time.Duration(by)
	}
	if changed.has(fieldBegan) {
		by, at = in.smallNumber(at)
		e.Began += time.Duration(by)
	}
	if changed.has(fieldID) {
		by, at = in.smallNumber(at)
		e.ID += uint64(by)
	}
	if changed.has(fieldSource) {
		by, at = in.smallNumber(at)
		e.Source += uint64(by)
	}
	if changed.has(fieldTxn) {
		by, at = in.smallNumber(at)
		e.Txn += uint64(by)
	}
	if changed.has(fieldOp) {
		by, at = in.smallNumber(at)
		e.Op += uint64(by)
	}
	if changed.has(fieldSeq) {
		by, at = in.smallNumber(at)
		e.Seq += by
	}
	if changed.has(fieldOffset) {
		by, at = in.smallNumber(at)
		e.Offset += by
	}
	if changed.has(fieldValue) {
		by, at = in.number(at)
		e.Value += by
	}
	if changed.has(fieldSum) {
		by, at = in.number(at)
		e.Sum += uint32(by)
	}
	if changed < 1<<fieldPartition {
		return int(at)
	}
	if changed.has(fieldPartition) {
		by, at = in.smallNumber(at)
		e.Partition += int32(by)
	}
	if changed.has(fieldClient) {
		by, at = in.smallNumber(at)
		e.Client += Name(by)
	}
	if changed.has(fieldGroup) {
		by, at = in.smallNumber(at)
		e.Group += Name(by)
	}
	if changed.has(fieldTopic) {
		by, at = in.smallNumber(at)
		e.Topic += Name(by)
	}
	if changed.has(fieldKey) {
		by, at = in.number(at)
		e.Key += Name(by)
	}
	if changed.has(fieldText) {
		by, at = in.smallNumber(at)
		e.Text += Name(by)
	}
	return int(at)
}

// number reads what eventCoder.put wrote, and returns it with the place after it.
func (in *codedEvent) number(at uint8) (int64, uint8) {
	form := &numberForms[in[at]]
	u := binary.LittleEndian.Uint64(in[at+form.skip:]) >> (form.shift & 63) & form.mask
	return int64(u>>1) ^ -int64(u&1), at + form.size
}

// smallNumber is number for a field that mostly changes by little. A call of number would keep it from
// being inlined.
func (in *codedEvent) smallNumber(at uint8) (int64, uint8) {
	if in[at]&1 != 0 {
		return int64(oneByteNumbers[in[at]]), at + 1
	}
	form := &numberForms[in[at]]
	u := binary.LittleEndian.Uint64(in[at+form.skip:]) >> (form.shift & 63) & form.mask
	return int64(u>>1) ^ -int64(u&1), at + form.size
}

// numberForm says that a number of size bytes is in the word that begins skip bytes on, above its
// shift lowest bits and under mask.
type numberForm struct {
	mask              uint64
	skip, shift, size uint8
}

// Both tables are indexed by a number's first byte.
var numberForms, oneByteNumbers = func() (forms [256]numberForm, numbers [256]int8) {
	forms[0] = numberForm{mask: math.MaxUint64, skip: 1, size: 9}
	for first := 1; first < len(forms); first++ {
		size := uint8(bits.TrailingZeros(uint(first))) + 1
		forms[first] = numberForm{mask: 1<<(7*size) - 1, shift: size, size: size}
		numbers[first] = int8(first>>2) ^ -int8(first>>1&1)
	}
	return forms, numbers
}()
