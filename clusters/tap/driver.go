package tap

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// takeIn is how long a library gets to act on a new assignment.
const takeIn = 100 * time.Millisecond

// Driver follows a driver's consumer, which uses the proxies' own ports and is known by its client id. It records what
// the consumer is assigned or, in a share group, what it acquires and acknowledges.
// It is safe for concurrent use.
type Driver struct {
	all   *Taps
	label history.Name
	topic string
	// sharing says that a broker has answered it as a member of a share group.
	sharing atomic.Bool

	mu sync.Mutex
	// told is the assignment that it was last given, and toldAt when that changed.
	told   assignment
	toldAt time.Time
	// fetched holds the partitions for which it has sent a Fetch, and polled those that it was seen to poll although
	// told does not have them.
	fetched, polled map[int32]bool
}

// FollowDriver must be called before the consumer of a topic connects.
func (all *Taps) FollowDriver(clientID, label, topic string) *Driver {
	d := &Driver{all: all, label: all.history.Name(label), topic: topic, fetched: map[int32]bool{}}
	all.drivers.Store(clientID, d)
	for broker, proxy := range all.proxies {
		proxy.FollowOwnPort(func(_ context.Context, r wire.Request) (_ wire.Call, forward bool) {
			return all.followDrivers(broker, r), true
		})
	}
	return d
}

func (all *Taps) followDrivers(broker int32, r wire.Request) wire.Call {
	switch r.Key {
	case kmsg.Fetch, kmsg.SyncGroup, kmsg.ConsumerGroupHeartbeat, kmsg.ShareFetch, kmsg.ShareAcknowledge:
		if d, followed := all.drivers.Load(r.ClientID); followed {
			return d.(*Driver).follow(broker, r)
		}
	}
	return nil
}

func (d *Driver) follow(broker int32, undecoded wire.Request) wire.Call {
	switch r := undecoded.Decode().(type) {
	case *kmsg.ShareFetchRequest, *kmsg.ShareAcknowledgeRequest:
		share := d.all.newShareRequest(d.label, broker, r, func([16]byte) string { return d.topic })
		return share.call(func(context.Context) bool {
			d.sharing.Store(true)
			return true
		})
	case *kmsg.FetchRequest:
		d.noteFetch(r)
	case *kmsg.SyncGroupRequest:
		return onDelivery(r, func(response *kmsg.SyncGroupResponse) {
			if response.ErrorCode == 0 {
				d.tell(func(assignment) assignment { return syncedAssignment(r, response) })
			}
		})
	case *kmsg.ConsumerGroupHeartbeatRequest:
		return onDelivery(r, func(response *kmsg.ConsumerGroupHeartbeatResponse) {
			if response.ErrorCode == 0 {
				d.tell(func(old assignment) assignment {
					return old.after(r, response, func([16]byte) string { return d.topic })
				})
			}
		})
	default: // What it is told cannot be known.
		d.tell(func(assignment) assignment { return assignment{} })
	}
	return nil
}

// onDelivery returns a call that looks at a response just before the client gets it.
func onDelivery[R kmsg.Response](request kmsg.Request, look func(R)) wire.Call {
	var answered func()
	return call[R]{
		request: request,
		answer: func(_ context.Context, response R) bool {
			answered = func() { look(response) }
			return true
		},
		end: func(delivered bool) {
			if delivered && answered != nil {
				answered()
			}
		},
	}
}

func (d *Driver) tell(change func(assignment) assignment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if next := change(d.told); !next.equal(d.told) {
		d.told, d.toldAt, d.polled = next, time.Now(), map[int32]bool{}
		d.all.recordAssignment(d.label, next)
	}
}

func (d *Driver) noteFetch(r *kmsg.FetchRequest) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range r.Topics {
		for _, p := range t.Partitions {
			d.fetched[p.Partition] = true
		}
	}
}

// Sharing says whether it has begun to fetch as a member of a share group.
func (d *Driver) Sharing() bool { return d.sharing.Load() }

// Reading returns the partitions that it has been assigned and has begun to fetch, so that it has a position in them.
func (d *Driver) Reading() []int32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(d.fetched)), func(p int32) bool { return !d.owns(p) })
}

func (d *Driver) owns(partition int32) bool {
	return slices.Contains(d.told.partitions[d.topic], partition)
}

// Polled is told that a poll, which began at a time, has returned records of a partition. It records that if the
// library had been told before then that the partition is not its own.
func (d *Driver) Polled(partition int32, began time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.told.partitions == nil || d.owns(partition) || d.polled[partition] || began.Sub(d.toldAt) < takeIn {
		return
	}
	d.polled[partition] = true
	e := d.told.entry(d.topic, partition)
	e.text = history.AssignPolled
	d.all.record(d.label, e)
}
