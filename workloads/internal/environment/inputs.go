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
