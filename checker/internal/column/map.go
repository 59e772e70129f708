package column

import (
	"iter"
	"math/bits"
	"math/rand/v2"
)

// Map is a hash table with 64-bit keys, for look-ups that are made for each event. It costs a third of
// Go's own, and one miss of the cache where it is large. The zero value is empty.
type Map[V any] struct {
	slots []slot[V]
	used  int
	// seed is random, so that no input can aim its keys at one slot.
	seed uint64
}

type slot[V any] struct {
	key   uint64
	used  bool
	value V
}

// Get returns a key's value, or the zero V.
func (m *Map[V]) Get(key uint64) (value V) {
	if m.used > 0 {
		value = m.find(key).value
	}
	return value
}

// Put returns the place of a key's value, which is valid until the next call, and whether the key is new.
func (m *Map[V]) Put(key uint64) (value *V, added bool) {
	if 3*m.used >= 2*len(m.slots) {
		m.grow()
	}
	s := m.find(key)
	added = !s.used
	if added {
		s.key = key
		s.used = true
		m.used++
	}
	return &s.value, added
}

// Values yields the values in no order.
func (m *Map[V]) Values() iter.Seq[*V] {
	return func(yield func(*V) bool) {
		for i := range m.slots {
			if s := &m.slots[i]; s.used && !yield(&s.value) {
				return
			}
		}
	}
}

// find returns a key's slot, or the free one that it would take.
func (m *Map[V]) find(key uint64) *slot[V] {
	const goldenRatio = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key^m.seed, goldenRatio)
	for at := (high ^ low) * goldenRatio >> 32; ; at++ {
		if s := &m.slots[at&uint64(len(m.slots)-1)]; s.key == key || !s.used {
			return s
		}
	}
}

func (m *Map[V]) grow() {
	old := m.slots
	m.slots = make([]slot[V], max(64, 2*len(old)))
	m.seed = rand.Uint64()
	for _, s := range old {
		if s.used {
			*m.find(s.key) = s
		}
	}
}
