package checker

import (
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// accepts counts the entries that a share group was handed on a request which began after it had accepted them.
// A modelled history is shorter than the time by which a leader may be seen late.
func (r *reference) accepts() {
	count(r, "accepted-redelivery", r.log, func(e at) (int, bool) {
		covers := func(o at) bool { return samePartition(o, e) && o.Offset <= e.Offset && e.Offset <= o.Value }
		accept := first(r.by[history.ShareAck], func(o at) bool {
			return covers(o) && o.Key == acceptKey && o.Outcome == history.OK
		})
		return e.i, some(r.by[history.ShareAcquire], func(o at) bool {
			asked := o.i - int(o.Began/time.Millisecond)
			return covers(o) && asked >= accept.i && (o.Op == accept.Op || !r.deposed(o))
		})
	})
}

// deposed says that another broker led when one answered, and that this one was not about to be seen leading.
func (r *reference) deposed(answer at) bool {
	leaders := r.by[history.Leader]
	led := last(leaders, func(e at) bool { return samePartition(e, answer) && e.i < answer.i })
	return led.i != never && !some(leaders, func(e at) bool {
		return samePartition(e, answer) && e.i >= led.i && uint64(e.Value) == answer.Op
	})
}
