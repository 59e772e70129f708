package main

import (
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// syncGate decides what becomes of each flush of the node's JVM.
type syncGate struct {
	mu     sync.Mutex
	faults map[int64]protocol.SyncFault
	hits   map[int64]int64
}

func newSyncGate() *syncGate {
	return &syncGate{faults: map[int64]protocol.SyncFault{}, hits: map[int64]int64{}}
}

func (g *syncGate) add(fault protocol.SyncFault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults[fault.ID] = fault
}

// remove returns how many flushes the fault has hit.
func (g *syncGate) remove(id int64) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	defer delete(g.hits, id)
	delete(g.faults, id)
	return g.hits[id]
}

// meet counts a flush, and says what the faults do to it together.
func (g *syncGate) meet() (latency time.Duration, fail bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id, fault := range g.faults {
		g.hits[id]++
		latency += fault.Latency
		fail = fail || fault.Fail
	}
	return latency, fail
}
