package environment

import (
	"sync"
)

// IDSet is a set of record ids, at a bit for each id up to its highest. It is safe for concurrent use.
type IDSet struct {
	mu    sync.Mutex
	words []uint64
	count int64
}

// Add adds an id that the run has given out.
func (s *IDSet) Add(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.has(id) {
		s.words = append(s.words, make([]uint64, max(int(id/64)+1-len(s.words), 0))...)
		s.words[id/64] |= 1 << (id % 64)
		s.count++
	}
}

// Has says whether an id was added.
func (s *IDSet) Has(id uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.has(id)
}

func (s *IDSet) has(id uint64) bool {
	return id/64 < uint64(len(s.words)) && s.words[id/64]>>(id%64)&1 == 1
}

// Len counts the ids.
func (s *IDSet) Len() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}
