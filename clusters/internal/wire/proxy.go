package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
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

	listener net.Listener
	ctx      context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup

	mu       sync.RWMutex
	upstream string
	remote   *Remote
	rules    []*Rule
	sessions map[*session]struct{}
}

// Listen opens a proxy on a free port. It turns clients away until it has an upstream.
func Listen() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the wire proxy: %w", err)
	}
	p := &Proxy{listener: listener, sessions: map[*session]struct{}{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.workers.Go(p.accept)
	return p, nil
}

// Addr is the address that the broker must advertise.
func (p *Proxy) Addr() net.Addr { return p.listener.Addr() }

// SetUpstream names the broker's own address.
func (p *Proxy) SetUpstream(addr string) { p.SetRemote(addr, nil) }

// SetRemote is SetUpstream for a broker that advertises its own address.
func (p *Proxy) SetRemote(addr string, r *Remote) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.upstream = addr
	p.remote = r
}

// Dial connects to the broker itself.
func (p *Proxy) Dial(ctx context.Context) (net.Conn, error) {
	p.mu.RLock()
	addr := p.upstream
	remote := p.remote
	p.mu.RUnlock()
	if remote != nil {
		return remote.Dial(ctx, addr)
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", addr)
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
	_ = p.listener.Close()
	p.workers.Wait()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, most likely
			if !wait.For(p.ctx, 50*time.Millisecond) {
				return
			}
			continue
		}
		p.workers.Go(func() { p.serve(client) })
	}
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
	s.remote = p.remote
	p.mu.RUnlock()
	return ready && (s.remote == nil || s.remote.Admits == nil || s.remote.Admits(s.ctx, s.client))
}

func (p *Proxy) serve(client net.Conn) {
	s := newSession(p, client)
	defer s.cancel()
	if !p.admit(s) { // before any rule, so that another user's client uses up no fault
		s.reset()
		return
	}
	p.mu.Lock()
	p.sessions[s] = struct{}{}
	p.mu.Unlock()
	defer p.unregister(s)
	if p.take(Cut, AnyRequest, nil) != nil {
		s.reset()
		return
	}
	broker, err := p.Dial(s.ctx)
	if err != nil {
		s.reset()
		return
	}
	s.run(broker)
}

func (p *Proxy) add(r *Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, r)
	if r.Action != Cut && r.Action != Reset {
		return
	}
	for s := range p.sessions {
		if s.ctx.Err() == nil && r.take() {
			s.reset()
		}
	}
}

func (p *Proxy) remove(r *Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = slices.DeleteFunc(p.rules, func(other *Rule) bool { return other == r })
}

// take returns the first rule that acts on this request. It asks applies, if there is one, only
// when a rule matches, so that traffic is decoded only while a fault is looking at it.
func (p *Proxy) take(action Action, key int16, applies func(*Rule) bool) *Rule {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.rules {
		if r.matches(action, key) && (applies == nil || applies(r)) && r.take() {
			return r
		}
	}
	return nil
}

// delays takes every delay in force, and adds them up, so that one does not hide another.
func (p *Proxy) delays(key int16) (rules []*Rule, total time.Duration) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.rules {
		if r.matches(Delay, key) && r.take() {
			rules = append(rules, r)
			total += r.Latency
		}
	}
	return rules, total
}
