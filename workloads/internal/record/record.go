package record

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Size is the length of the shortest value. A longer one is padded.
const Size = 32

const (
	// The first byte of a value is one of these.
	validMark    = 0xD1
	poisonedMark = 0xD0
	deletedMark  = 0xD2

	sumAt = Size - 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Record is what a value says.
type Record struct {
	ID uint64
	// Origin is the ID of the producers' record that this one derives from, or its own.
	Origin   uint64
	Entity   uint32
	Seq      uint32
	Producer uint16
	// Value is an amount, or a status counted from 1.
	Value int8
	// Poisoned marks a record whose body no application can use. Its envelope can still be read.
	Poisoned bool
	// Deleted marks a tombstone, or a record that derives from one.
	Deleted bool
}

// Put writes r at the start of value, pads the rest, and returns the record's checksum.
func (r Record) Put(key, value []byte) uint32 {
	pad(value, r.ID)
	value[0] = validMark
	if r.Poisoned {
		value[0] = poisonedMark
	} else if r.Deleted {
		value[0] = deletedMark
	}
	value[1] = byte(r.Value)
	binary.BigEndian.PutUint16(value[2:], r.Producer)
	binary.BigEndian.PutUint32(value[4:], r.Entity)
	binary.BigEndian.PutUint64(value[8:], r.ID)
	binary.BigEndian.PutUint64(value[16:], r.Origin)
	binary.BigEndian.PutUint32(value[24:], r.Seq)
	sum := Sum(key, value)
	binary.BigEndian.PutUint32(value[sumAt:], sum)
	return sum
}

// pad fills what follows the first Size bytes, and may spoil a few of those. The padding does not compress:
// with zeros, a fetch of 1 MB could unpack to 1 GB.
func pad(value []byte, id uint64) {
	random := rand.NewPCG(id, 0)
	for end := len(value); end > Size; end -= 8 {
		binary.LittleEndian.PutUint64(value[end-8:], random.Uint64())
	}
}

// Get reads a value. It returns the zero Record for one that Put did not write.
func Get(value []byte) Record {
	if len(value) < Size || value[0] < poisonedMark || value[0] > deletedMark {
		return Record{}
	}
	return Record{
		Poisoned: value[0] == poisonedMark,
		Deleted:  value[0] == deletedMark,
		Value:    int8(value[1]),
		Producer: binary.BigEndian.Uint16(value[2:]),
		Entity:   binary.BigEndian.Uint32(value[4:]),
		ID:       binary.BigEndian.Uint64(value[8:]),
		Origin:   binary.BigEndian.Uint64(value[16:]),
		Seq:      binary.BigEndian.Uint32(value[24:]),
	}
}

// Sum computes the checksum of a record as it was sent or read. It leaves out the stored one.
func Sum(key, value []byte) uint32 {
	sum := crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value[:min(sumAt, len(value))])
	return crc32.Update(sum, castagnoli, value[min(Size, len(value)):])
}

// tombstoneHeader carries what a tombstone's value would have said.
const tombstoneHeader = "ordeal"

// Entomb makes a tombstone of a record whose value has Size bytes.
func Entomb(r *kgo.Record) {
	r.Headers = []kgo.RecordHeader{{Key: tombstoneHeader, Value: r.Value}}
	r.Value = nil
}

// Body returns a record's value or, of a tombstone, what stands for it.
func Body(r *kgo.Record) []byte {
	if r.Value == nil && len(r.Headers) > 0 && r.Headers[0].Key == tombstoneHeader {
		return r.Headers[0].Value
	}
	return r.Value
}
