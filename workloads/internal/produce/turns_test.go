package produce

import "testing"

func granted(turn <-chan struct{}) bool {
	select {
	case <-turn:
		return true
	default:
		return false
	}
}

func TestAKeyPassesOnOnlyWhenAllItsSendsHaveEnded(t *testing.T) {
	turns, a, b := newTurns(), &producer{}, &producer{}
	one := []*send{{entity: 7}}
	for range 2 {
		if turns.take(a, 7) != nil {
			t.Fatal("the holder of a key had to wait, although nobody else wants it")
		}
	}
	if turns.take(b, 8) != nil {
		t.Fatal("a producer had to wait for a free key")
	}
	ofB := turns.take(b, 7)
	ofA := turns.take(a, 7)
	if ofB == nil || ofA == nil {
		t.Fatal("a producer may send beside the holder, or the holder ahead of one that waits")
	}
	turns.end(a, one)
	if granted(ofB) {
		t.Fatal("the key passed on with a send under way")
	}
	turns.end(a, one)
	if !granted(ofB) || granted(ofA) {
		t.Fatal("the key did not pass to the one that had waited longest, and to it alone")
	}
	turns.end(b, one)
	if !granted(ofA) {
		t.Fatal("the key did not come back")
	}
}

func TestACrashedProducerHoldsNobodyUp(t *testing.T) {
	turns, holder, waiter, last := newTurns(), &producer{}, &producer{}, &producer{}
	turns.take(holder, 7)
	turns.take(waiter, 7)
	ofLast := turns.take(last, 7)
	turns.leave(waiter)
	turns.leave(holder)
	if !granted(ofLast) {
		t.Fatal("the key stayed with a producer that is gone")
	}
	turns.end(holder, []*send{{entity: 7}})
	if turns.take(&producer{}, 7) == nil {
		t.Fatal("a late answer to the former holder ended its successor's turn")
	}
}
