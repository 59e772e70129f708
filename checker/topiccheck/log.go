package topiccheck

import (
	"fmt"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// NoTime is the Time of a record that has no timestamp.
const NoTime = -1

// MaxSeq bounds sequence numbers on both sides of zero, so that each has a next and a previous one.
const MaxSeq = math.MaxInt64 - 1

// Record is what a scan keeps of a Kafka record. A text is empty where the record has none.
type Record struct {
	// Key is the Kafka key. Entity is what its sequence number counts for, in a log that has entities apart from keys.
	Key, Entity, ID []byte
	// Time is in milliseconds since the epoch.
	Offset, Time, Seq int64
	// Size is the length of the value.
	Partition, Size int32
	HasSeq          bool
	Flaw            Flaw
}

// Flaw is the first reason why a record lacks something that the scan looks for.
type Flaw uint8

// The flaws.
const (
	NoFlaw Flaw = iota
	NullValue
	NotJSON
	NoID
	NoSeq
	NoEntity
	flawCount
)

func (f Flaw) String() string {
	return [...]string{"", "null-value", "not-json", "no-id", "no-seq", "no-key"}[f]
}

// Log is the records of one topic. Add them, call Seal, and give the log to Check.
type Log struct {
	// Topic is empty if no source names it.
	Topic   string
	Sources []Source
	// Partitions is how many the topic has, or zero if only a dump of it was read.
	Partitions int
	// HugeSeqs counts the records whose sequence number is too large to be read exactly.
	HugeSeqs int64

	keys, entities, ids *texts
	// The columns have a row for each record. state has a Flaw above the bit for HasSeq.
	offset, time, key, id, seq, size, state column.Packed
	// entity points to key, unless the log has entities apart from keys.
	entity *column.Packed
	parts  []*partition

	// Until Seal: each partition by its number, and the index in parts of each row's.
	byNumber map[int32]int
	part     column.Packed
	overlap  int64
}

// NewLog returns an empty log. If keyIsEntity, the Entity of its records is ignored.
func NewLog(keyIsEntity bool) *Log {
	l := &Log{keys: newTexts(), ids: newTexts(), byNumber: map[int32]int{}}
	l.entities = l.keys
	l.entity = &l.key
	if !keyIsEntity {
		l.entities = newTexts()
		l.entity = new(column.Packed)
	}
	return l
}

// NewOutput returns an empty log for a topic that was made from l, and has its ids.
func (l *Log) NewOutput() *Log {
	output := NewLog(true)
	output.ids = l.ids
	return output
}

// Len returns the number of records.
func (l *Log) Len() int { return l.offset.Len() }

// Add adds records of the source that will be the next in Sources. It keeps none of their bytes.
func (l *Log) Add(records []Record) error {
	if max(l.Len(), l.ids.count())+len(records) >= math.MaxInt32 {
		return fmt.Errorf("a scan holds at most %d records; narrow it with --since and --until", math.MaxInt32)
	}
	for batch := range slices.Chunk(records, 512) {
		l.keys.numberAll(batch, func(r *Record) []byte { return r.Key }, &l.key)
		l.ids.numberAll(batch, func(r *Record) []byte { return r.ID }, &l.id)
		if l.entities != l.keys {
			l.entities.numberAll(batch, func(r *Record) []byte { return r.Entity }, l.entity)
		}
		l.addNumbers(batch)
	}
	return nil
}

func (l *Log) addNumbers(records []Record) {
	index := -1
	for i := range records {
		r := &records[i]
		if index < 0 || l.parts[index].number != r.Partition {
			index = l.indexOf(r.Partition)
		}
		l.parts[index].noteRead(len(l.Sources), r.Offset)
		state := int64(r.Flaw) << 1
		if r.HasSeq {
			state |= 1
		}
		l.part.Append(int64(index))
		l.offset.Append(r.Offset)
		l.time.Append(r.Time)
		l.seq.Append(r.Seq)
		l.size.Append(int64(r.Size))
		l.state.Append(state)
	}
}

func (l *Log) indexOf(number int32) int {
	index, known := l.byNumber[number]
	if !known {
		index = len(l.parts)
		l.byNumber[number] = index
		l.parts = append(l.parts, &partition{number: number})
	}
	return index
}

func (l *Log) hasSeq(row int) bool { return l.state.At(row)&1 != 0 }

func (l *Log) flaw(row int) Flaw { return Flaw(l.state.At(row) >> 1) }

// partitionCount is exact for a live topic. Of a dump, it is the least that the topic can have.
func (l *Log) partitionCount() int {
	if len(l.parts) == 0 {
		return l.Partitions
	}
	return max(l.Partitions, int(l.parts[len(l.parts)-1].number)+1)
}

func (l *Log) damagedLines() (count int64) {
	for _, source := range l.Sources {
		count += source.DamagedLines
	}
	return count
}
