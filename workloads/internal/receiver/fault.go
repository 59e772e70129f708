package receiver

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// Fault is what goes wrong with each call.
type Fault struct {
	// Latency delays the answer, and not the effect.
	Latency time.Duration
	// Fail answers 503, and the call has no effect.
	Fail bool
	// DropAnswer closes the connection once the call has had its effect.
	DropAnswer bool

	// calls counts those that it met. Receiver.mu guards it.
	calls int
}

// Disrupt applies a fault to several receivers, and returns how many calls met it. If none has after lasts, it goes on
// until one does, for at most patience more.
func Disrupt(ctx context.Context, receivers []*Receiver, f Fault, lasts, patience time.Duration) (calls int) {
	faults := make([]Fault, len(receivers))
	each := func(do func(r *Receiver, own *Fault)) {
		for i, r := range receivers {
			r.mu.Lock()
			do(r, &faults[i])
			r.mu.Unlock()
		}
	}
	met := func() bool {
		calls = 0
		each(func(_ *Receiver, own *Fault) { calls += own.calls })
		return calls > 0
	}
	each(func(r *Receiver, own *Fault) {
		*own = f
		r.faults = append(r.faults, own)
	})
	wait.For(ctx, lasts)
	wait.Until(ctx, patience, met)
	each(func(r *Receiver, own *Fault) {
		r.faults = slices.DeleteFunc(r.faults, func(other *Fault) bool { return other == own })
	})
	met()
	return calls
}
