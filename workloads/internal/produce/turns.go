package produce

import (
	"slices"
	"sync"
)

// turns lets one producer at a time have sends of a key under way. Two producers' records have an order only if one
// was acknowledged before the other was sent, so without turns a key's order across them could not be checked.
//
// The holder of a key may send it again before it has an answer, as a lone producer would, unless another is waiting.
// A send that fails ends its turn too: it precedes nothing.
type turns struct {
	mu sync.Mutex
	// held has the keys with a send under way.
	held map[uint32]*turn
}

type turn struct {
	holder *producer
	// open counts the holder's sends of the key that have not ended.
	open    int
	waiting []waiter
}

type waiter struct {
	producer *producer
	granted  chan struct{}
}

func newTurns() *turns { return &turns{held: map[uint32]*turn{}} }

// take asks for one send of a key. It returns nil if p may send now, and else a channel that is closed when it may.
// With nil turns it always may.
func (t *turns) take(p *producer, key uint32) <-chan struct{} {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch current := t.held[key]; {
	case current == nil:
		t.held[key] = &turn{holder: p, open: 1}
	case current.holder == p && len(current.waiting) == 0:
		current.open++
	default:
		granted := make(chan struct{})
		current.waiting = append(current.waiting, waiter{p, granted})
		return granted
	}
	return nil
}

// end takes sends of p whose outcomes are in the history.
func (t *turns) end(p *producer, ended []*send) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range ended {
		if current := t.held[s.entity]; current != nil && current.holder == p {
			current.open--
			if current.open == 0 {
				t.pass(s.entity, current)
			}
		}
	}
}

// leave gives up all that a producer holds or waits for, since the sends of a crashed one never end.
func (t *turns) leave(p *producer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, current := range t.held {
		current.waiting = slices.DeleteFunc(current.waiting, func(w waiter) bool { return w.producer == p })
		if current.holder == p {
			t.pass(key, current)
		}
	}
}

// pass gives a key to the producer that has waited longest, or frees it.
func (t *turns) pass(key uint32, current *turn) {
	if len(current.waiting) == 0 {
		delete(t.held, key)
		return
	}
	next := current.waiting[0]
	*current = turn{holder: next.producer, open: 1, waiting: current.waiting[1:]}
	close(next.granted)
}
