package facts

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// StartSample is a LogStart: the log began at Offset at some time from Began to Time.
type StartSample struct{ Offset, Began, Time int64 }

// Live returns all that the live read saw, with what it took back.
func (f *Facts) Live() *Observations { return &f.live }

func (r *reader) logStart(e Event) {
	index := r.partition(e.Topic, e.Partition)
	if slices.Contains(r.Header.OnlyCompacted, r.Text(e.Topic)) {
		return
	}
	p := &r.Partitions[index]
	p.Start = max(p.Start, e.Offset)
	p.Starts = append(p.Starts, StartSample{e.Offset, min(e.Began, e.Time).Microseconds(), e.Time.Microseconds()})
}

// recreated forgets the old logs, whose offsets the new ones use again.
func (r *reader) recreated(topic history.Name) {
	for _, index := range r.PartitionsOf(r.Text(topic)) {
		p := &r.Partitions[index]
		p.Start, p.Starts, p.followed, p.live = 0, nil, nil, nil
	}
}

func (r *reader) liveSeek(e *history.Event) {
	index := r.partition(e.Topic, e.Partition)
	r.restartLive(&r.Partitions[index], max(e.Offset, 0))
}

// restartLive takes back what was read from an offset on, and begins an empty stretch there.
func (r *reader) restartLive(p *Partition, offset int64) {
	for len(p.live) > 0 && r.live.Offset.At(int(p.live[len(p.live)-1])) >= offset {
		p.live = p.live[:len(p.live)-1]
	}
	for len(p.followed) > 0 && p.followed[len(p.followed)-1].low >= offset {
		p.followed = p.followed[:len(p.followed)-1]
	}
	if last := len(p.followed) - 1; last >= 0 {
		p.followed[last].high = min(p.followed[last].high, offset-1)
	}
	p.followed = append(p.followed, stretch{offset, offset - 1})
}

func (r *reader) liveRead(e *history.Event) {
	index := r.observe(&r.live, e)
	p := &r.Partitions[index]
	if e.Offset < 0 {
		return
	}
	if len(p.followed) == 0 || e.Offset <= p.followed[len(p.followed)-1].high {
		r.restartLive(p, e.Offset)
	}
	p.followed[len(p.followed)-1].high = e.Offset
	p.live = append(p.live, int32(r.live.Len()-1))
}

// wasFollowed says whether the live read got through an offset.
func (p *Partition) wasFollowed(offset int64) bool {
	at, _ := slices.BinarySearchFunc(p.followed, offset, func(s stretch, offset int64) int {
		return cmp.Compare(s.high, offset)
	})
	return at < len(p.followed) && p.followed[at].low <= offset
}

// followedToStart says whether the live read got through every offset that the log has lost.
func (p *Partition) followedToStart() bool {
	next := int64(0)
	for _, s := range p.followed {
		if s.low <= next {
			next = s.high + 1
		}
	}
	return next >= p.Start
}

// Removal returns the last time at which the log is known to have had an offset, and the first at which it had not.
// The latter is Never if the log's start was not seen to pass it.
func (p *Partition) Removal(offset int64) (kept, gone int64) {
	for _, s := range p.Starts {
		if s.Offset > offset {
			return kept, s.Time
		}
		kept = s.Began
	}
	return kept, Never
}
