package wire

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
)

const dialTimeout = 5 * time.Second

// Proxy listens on loopback and forwards to one broker.
type Proxy struct {
	// AwaitJoins keeps the broker's side of a lost connection open until its JoinGroup or SyncGroup has
	// been answered.
	AwaitJoins atomic.Bool
	// Coordinates is set by each request that only a coordinator answers.
	Coordinates atomic.Bool
	// lastRecords is when a Fetch last brought records.
	lastRecords atomic.Pointer[time.Time]
	// served is the set of the Served since TakeServed.
	served sync.Map
	// probing says that the broker is being asked whether it is dead.
	probing atomic.Bool
	// ownFollower is told of the requests that come through no Entrances.
	ownFollower atomic.Pointer[Follower]

	addr    net.Addr
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	// watching guards watchers, and is held while they are told, which may take a while.
	watching sync.Mutex
	watchers []*watcher

	mu        sync.RWMutex
	upstream  string
	dial      func(context.Context) (net.Conn, error)
	remote    *Remote
	rules     []*Rule
	entrances []*entrance
	// refusals counts the reasons for which the ports refuse connections.
	refusals int
	sessions map[*session]struct{}
}

// Listen opens a proxy on a free port. It turns clients away until it has an upstream.
func Listen() (*Proxy, error) {
	port, err := openPort()
	if err != nil {
		return nil, err
	}
	p := &Proxy{addr: port.addr, sessions: map[*session]struct{}{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.open(&entrance{port: port})
	return p, nil
}

// Fork opens a second proxy for each broker, with rules of its own. Its clients are only ever given the addresses of
// the new proxies. The caller closes each.
func Fork(proxies map[int32]*Proxy) (map[int32]*Proxy, error) {
	forks := map[int32]*Proxy{}
	ports := map[int32]int32{}
	for id := range proxies {
		fork, err := Listen()
		if err != nil {
			for _, opened := range forks {
				opened.Close()
			}
			return nil, err
		}
		forks[id] = fork
		ports[id] = portNumber(fork.addr)
	}
	for id, parent := range proxies {
		remote := &Remote{Ports: ports}
		remote.Dial = func(ctx context.Context, _ string) (net.Conn, error) { return parent.Dial(ctx) }
		parent.mu.RLock()
		if parent.remote != nil {
			remote.Admits = parent.remote.Admits
		}
		parent.mu.RUnlock()
		forks[id].AwaitJoins.Store(parent.AwaitJoins.Load())
		forks[id].SetRemote(parent.Upstream(), remote)
	}
	return forks, nil
}

// Addr is the address that the broker must advertise.
func (p *Proxy) Addr() net.Addr { return p.addr }

// SetUpstream names the broker's own address.
func (p *Proxy) SetUpstream(addr string) {
	p.SetDialer(addr, func(ctx context.Context) (net.Conn, error) {
		return openfiles.Dial(ctx, "tcp", addr, dialTimeout)
	})
}

// SetDialer is SetUpstream for a broker that is reached in another way. addr is only its name.
func (p *Proxy) SetDialer(addr string, dial func(context.Context) (net.Conn, error)) {
	p.connect(addr, dial, nil)
}

// SetRemote is SetUpstream for a broker that advertises its own address.
func (p *Proxy) SetRemote(addr string, r *Remote) {
	p.connect(addr, func(ctx context.Context) (net.Conn, error) { return r.Dial(ctx, addr) }, r)
}

func (p *Proxy) connect(addr string, dial func(context.Context) (net.Conn, error), r *Remote) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.upstream = addr
	p.dial = dial
	p.remote = r
}

// Dial connects to the broker itself.
func (p *Proxy) Dial(ctx context.Context) (net.Conn, error) {
	p.mu.RLock()
	dial := p.dial
	p.mu.RUnlock()
	if dial == nil {
		return nil, errors.New("the broker has not been started")
	}
	return dial(ctx)
}

// Upstream is the broker's own address.
func (p *Proxy) Upstream() string {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.upstream
}

// Close ends every connection and waits for the proxy's goroutines.
func (p *Proxy) Close() {
	p.cancel()
	p.mu.Lock()
	for _, e := range p.entrances {
		e.close()
	}
	p.entrances = nil
	p.mu.Unlock()
	p.workers.Wait()
}

// unregister takes a session out of the reach of rules.
func (p *Proxy) unregister(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.sessions, s)
}

// admit turns away a client that comes before the upstream is set, since that may bring a check with it.
func (p *Proxy) admit(s *session) bool {
	p.mu.RLock()
	ready := p.upstream != ""
	remote := p.remote
	p.mu.RUnlock()
	s.addresses = cmp.Or(s.entrance.addresses, remote)
	return ready && (remote == nil || remote.Admits == nil || remote.Admits(s.ctx, s.client))
}

func (p *Proxy) serve(e *entrance, client net.Conn) {
	s := newSession(p, e, client)
	defer s.cancel()
	if !p.admit(s) { // before any rule, so that another user's client uses up no fault
		s.reset()
		return
	}
	p.mu.Lock()
	p.sessions[s] = struct{}{}
	p.mu.Unlock()
	defer p.unregister(s)
	if s.take(Cut, AnyRequest, nil) != nil {
		s.reset()
		return
	}
	broker, err := p.Dial(s.ctx)
	if err != nil {
		s.reset()
		p.suspect()
		return
	}
	if e.observer != nil {
		s.follower = e.observer(p)
	}
	s.run(broker)
}
