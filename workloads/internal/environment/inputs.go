package environment

import (
	"sync"

	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// Input is what a record for the user's service says, besides its id.
type Input struct {
	Entity, Seq uint32
	Amount      int8
	known       bool
	// placed says that a producer has heard its partition and offset.
	placed    bool
	partition int32
	offset    int64
}

// Inputs remembers the records that the user's service was given. It is safe for concurrent use.
type Inputs struct {
	mu   sync.Mutex
	byID []Input
}

// Add must come before the record is sent.
func (in *Inputs) Add(r record.Record) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.byID = append(in.byID, make([]Input, max(int(r.ID)+1-len(in.byID), 0))...)
	in.byID[r.ID] = Input{Entity: r.Entity, Seq: r.Seq, Amount: r.Value, known: true}
}

// Get returns the input that has an id, if one does.
func (in *Inputs) Get(id uint64) (Input, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if id >= uint64(len(in.byID)) {
		return Input{}, false
	}
	return in.byID[id], in.byID[id].known
}

// Place notes where an input was written. It ignores any other id.
func (in *Inputs) Place(id uint64, partition int32, offset int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if id < uint64(len(in.byID)) {
		input := &in.byID[id]
		input.placed, input.partition, input.offset = true, partition, offset
	}
}

// Before returns the ids of the inputs that are placed in a partition below an offset.
func (in *Inputs) Before(partition int32, next int64) (ids []uint64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for id, input := range in.byID {
		if input.placed && input.partition == partition && input.offset < next {
			ids = append(ids, uint64(id))
		}
	}
	return ids
}
