package produce

import (
	"github.com/twmb/franz-go/pkg/kgo"
)

// send is a record on its way, with what its outcome needs. Reading that back from the record's value
// would miss the processor's cache.
type send struct {
	id     uint64
	entity uint32
	err    error
	slab   *slab
	// promise is what the client calls when the send has ended.
	promise func(*kgo.Record, error)
	record  kgo.Record
}

// slab is the memory of some sends. It is used again once all have been acknowledged.
type slab struct {
	sends  []send
	values []byte
	// taken counts the sends that were given out, and acked those that were recorded as acknowledged.
	taken, acked int
}

// newSend returns one whose record has nothing but room for its value.
func (p *producer) newSend() *send {
	size := p.env.RecordSize
	if p.slab == nil {
		p.slab = p.emptySlab()
	}
	s := &p.slab.sends[p.slab.taken]
	s.record = kgo.Record{}
	s.record.Value = p.slab.values[p.slab.taken*size:][:size]
	p.slab.taken++
	if p.slab.taken == len(p.slab.sends) {
		p.slab = nil
	}
	return s
}

func (p *producer) emptySlab() *slab {
	if used, found := p.spareSlabs.Get().(*slab); found {
		used.taken = 0
		used.acked = 0
		return used
	}
	fresh := &slab{sends: make([]send, p.burst()), values: make([]byte, p.burst()*p.env.RecordSize)}
	for i := range fresh.sends {
		s := &fresh.sends[i]
		s.slab = fresh
		s.promise = func(_ *kgo.Record, err error) { p.sendEnded(s, err) }
	}
	return fresh
}

// release takes back a send that was acknowledged. One that failed is left to the garbage collector with its
// slab, in case the client still holds it.
func (p *producer) release(s *send) {
	s.slab.acked++
	if s.slab.acked == len(s.slab.sends) {
		p.spareSlabs.Put(s.slab)
	}
}
