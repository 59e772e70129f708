package run

import (
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// slowStart is several times as long as a light run takes to create its topics and form its groups.
const slowStart = 2500 * time.Millisecond

// schedule decides which run may begin, and on which cluster. It only keeps count, and is for one goroutine.
type schedule struct {
	limits Limits
	slots  []*slot
	// running counts the runs that have begun and not ended. One that is being checked has left its slot.
	running int
	// exclusive says that the one that is running has the machine to itself.
	exclusive bool
}

// slot is the place of one cluster.
type slot struct {
	config clusters.Config
	// users counts the runs on it, and open says that another may join them.
	users int
	open  bool
	// places is how many runs it takes for now. See started.
	places int
	// spoiled says that a run has had a problem on it.
	spoiled bool
	cluster lazyCluster
}

func (s *slot) idle() bool { return s.users == 0 }

// started takes in how long one of its runs took to get its load going. Cores say nothing of what else the machine
// is doing, and brokers that are short of time drop replicas and sessions by themselves. So, as in TCP's slow start,
// a cluster begins with one place, and gets more only while it keeps up.
func (s *slot) started(took time.Duration) {
	if took < slowStart {
		s.places = min(2*s.places, runsPerCluster)
	} else {
		s.places = max(s.places/2, 1)
	}
}

func nodesOf(c clusters.Config) int { return max(c.Spec.Brokers+c.Spec.Controllers, leastNodes) }

// full says that no run can begin, whatever it demands.
func (s *schedule) full() bool { return s.exclusive || s.running >= max(s.limits.Runs, 1) }

// admit counts a run as begun and returns its slot, or returns nil if it must wait. The clusters of the evicted slots
// must be removed before it begins.
func (s *schedule) admit(d demand) (chosen *slot, evicted []*slot) {
	if s.full() || d.isolation == ownMachine && s.running > 0 {
		return nil, nil
	}
	chosen, mayJoinLater := s.existing(d)
	if chosen == nil && !mayJoinLater {
		chosen, evicted = s.add(d.cluster)
	}
	if chosen == nil {
		return nil, nil
	}
	if chosen.idle() {
		chosen.places = 1
	}
	chosen.users++
	chosen.open = d.isolation == ownTopics
	s.running++
	s.exclusive = d.isolation == ownMachine
	return chosen, evicted
}

// existing returns a slot that the run can join, or else an idle one with the right cluster, or nil.
func (s *schedule) existing(d demand) (idle *slot, mayJoinLater bool) {
	for _, candidate := range s.slots {
		joinable := candidate.open && d.isolation == ownTopics && candidate.users < runsPerCluster
		switch {
		case !candidate.idle() && !joinable, !candidate.config.Equal(d.cluster):
		case candidate.idle():
			idle = candidate
		case candidate.users < candidate.places:
			return candidate, false
		default:
			mayJoinLater = true
		}
	}
	return idle, mayJoinLater
}

// add makes a slot if there is room for it, in place of as many idle ones as it takes.
func (s *schedule) add(config clusters.Config) (added *slot, evicted []*slot) {
	nodes := nodesOf(config)
	var kept []*slot
	for _, other := range s.slots {
		if !other.idle() {
			nodes += nodesOf(other.config)
			kept = append(kept, other)
		}
	}
	if len(kept) > 0 && nodes > s.limits.Nodes {
		return nil, nil
	}
	for _, other := range s.slots {
		switch {
		case !other.idle():
		case nodes+nodesOf(other.config) <= s.limits.Nodes:
			nodes += nodesOf(other.config)
			kept = append(kept, other)
		default:
			evicted = append(evicted, other)
		}
	}
	added = &slot{config: config}
	s.slots = append(kept, added)
	return added, evicted
}

// leave takes a run off its slot. Unless the run left the cluster sound, no other joins that, and it is to be removed
// when the last has left.
func (s *schedule) leave(left *slot, sound bool) (remove bool) {
	left.users--
	left.spoiled = left.spoiled || !sound
	if left.spoiled && left.idle() {
		s.slots = slices.DeleteFunc(s.slots, func(other *slot) bool { return other == left })
		return true
	}
	left.open = left.open && sound
	return false
}

// end follows leave.
func (s *schedule) end() {
	s.running--
	s.exclusive = false
}
