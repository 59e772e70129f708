package tap

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// Tap is the ports of one instance of a service, which outlive its processes. It is safe for concurrent use.
type Tap struct {
	all       *Taps
	entrances *wire.Entrances
	current   atomic.Pointer[process]
	// groups holds the ids of the consumer groups that any of its processes has used.
	groups sync.Map
}

// Open opens a port at each broker's proxy. The caller closes the tap.
func (all *Taps) Open() (t *Tap, err error) {
	t = &Tap{all: all}
	t.Begin("the application")
	t.entrances, err = wire.OpenEntrances(all.proxies, t.connect)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Close closes the ports and their connections.
func (t *Tap) Close() { t.entrances.Close() }

// Seeds returns the addresses that the instance bootstraps from. The brokers tell it of no others.
func (t *Tap) Seeds() (seeds []string) {
	for _, id := range slices.Sorted(maps.Keys(t.all.proxies)) {
		seeds = append(seeds, t.entrances.Addr(t.all.proxies[id]).String())
	}
	return seeds
}

// Watch tells of the state of each port now, and whenever it begins or ceases to refuse connections, until stop.
func (t *Tap) Watch(changed func(port int, open bool)) (stop func()) {
	return t.entrances.Watch(changed)
}

// Begin says that the connections from now on are those of a new process.
func (t *Tap) Begin(label string) { t.current.Store(newProcess(t, t.all.history.Name(label))) }

// Terminating records that the process is about to be sent SIGTERM.
func (t *Tap) Terminating() {
	t.all.history.Record(history.Event{Type: history.Terminate, Client: t.current.Load().label})
}

// LastRecords returns when a Fetch last brought the process records, or the zero time.
func (t *Tap) LastRecords() time.Time {
	p := t.current.Load()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastRecords
}

// Joined says whether the process has been given an assignment in a consumer group, or has committed for one.
func (t *Tap) Joined() bool { return t.current.Load().joined.Load() }

// Groups returns the consumer groups that the instance has joined or committed for, sorted.
func (t *Tap) Groups() (groups []string) {
	for group := range t.groups.Range {
		groups = append(groups, group.(string))
	}
	slices.Sort(groups)
	return groups
}

func (t *Tap) connect(proxy *wire.Proxy) wire.Follower {
	return connection{process: t.current.Load(), proxy: proxy}.follow
}
