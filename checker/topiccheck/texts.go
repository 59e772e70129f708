package topiccheck

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

const (
	pageBits = 16
	// none is the number of the empty text, which stands for a key, an entity or an id that a record lacks.
	none = 0
)

// texts numbers distinct texts from 1. A map of strings would take twice the memory, all of it for the collector to
// search.
type texts struct {
	seed maphash.Seed
	// slots is a hash table with linear probing. A slot has 32 bits of hash above a text's number, or is zero.
	slots []uint64
	// places has each text's page above its position, where its length and then its bytes are.
	places column.Packed
	pages  [][]byte
	// hashes and warm serve numberAll.
	hashes []uint32
	warm   uint64
}

func newTexts() *texts {
	t := &texts{seed: maphash.MakeSeed(), slots: make([]uint64, 256)}
	t.store(nil)
	return t
}

// count returns one more than the highest number.
func (t *texts) count() int { return t.places.Len() }

func (t *texts) at(number int) []byte {
	place := t.places.At(number)
	text := t.pages[place>>pageBits][place&(1<<pageBits-1):]
	length, width := binary.Uvarint(text)
	return text[width : width+int(length)]
}

// numberAll appends the number of one text of each record to a column. It touches all their slots first, so that the
// processor waits for many misses of its cache at once.
func (t *texts) numberAll(records []Record, text func(*Record) []byte, numbers *column.Packed) {
	for 4*(t.count()+len(records)) > 3*len(t.slots) {
		t.grow()
	}
	t.hashes = t.hashes[:0]
	for i := range records {
		t.hashes = append(t.hashes, uint32(maphash.Bytes(t.seed, text(&records[i]))))
	}
	var warm uint64
	for _, hash := range t.hashes {
		warm += t.slots[t.home(hash)]
	}
	t.warm = warm
	for i, hash := range t.hashes {
		numbers.Append(int64(t.number(text(&records[i]), hash)))
	}
}

// home takes the high bits of a hash, so that grow writes its slots in order.
func (t *texts) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.slots)) >> 32) }

func (t *texts) number(text []byte, hash uint32) int {
	if len(text) == 0 {
		return none
	}
	for i := t.home(hash); ; i = (i + 1) & (len(t.slots) - 1) {
		switch slot := t.slots[i]; {
		case slot == 0:
			t.slots[i] = uint64(hash)<<32 | uint64(t.count())
			t.store(text)
			return t.count() - 1
		case uint32(slot>>32) == hash && bytes.Equal(t.at(int(uint32(slot))), text):
			return int(uint32(slot))
		}
	}
}

func (t *texts) store(text []byte) {
	size := len(text) + binary.MaxVarintLen32
	last := len(t.pages) - 1
	if last < 0 || len(t.pages[last])+size > 1<<pageBits {
		t.pages = append(t.pages, make([]byte, 0, max(size, 1<<pageBits)))
		last++
	}
	t.places.Append(int64(last)<<pageBits | int64(len(t.pages[last])))
	t.pages[last] = append(binary.AppendUvarint(t.pages[last], uint64(len(text))), text...)
}

func (t *texts) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := t.home(uint32(slot >> 32))
		for t.slots[i] != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = slot
	}
}
