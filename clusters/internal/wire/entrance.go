package wire

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// retryEvery is the pause before a port is tried again.
const retryEvery = 50 * time.Millisecond

// Observer is called for each new connection through some entrances, and returns what follows that connection.
type Observer func(*Proxy) Follower

// Follower is told of each request of a connection, in order, before any rule acts on it. It may block, which keeps
// the request from the broker. Unless forward is true, the request is dropped and its connection reset. call may be
// nil.
type Follower func(ctx context.Context, r Request) (call Call, forward bool)

// Request is a request that has not been decoded.
type Request struct {
	Key      kmsg.Key
	Version  int16
	ClientID string
	Body     []byte
}

// Decode returns nil for a request that it cannot read.
func (r Request) Decode() kmsg.Request {
	request := r.Key.Request()
	if request == nil || r.Version < 0 || r.Version > request.MaxVersion() {
		return nil
	}
	request.SetVersion(r.Version)
	if request.ReadFrom(r.Body) != nil {
		return nil
	}
	return request
}

func (h header) request(body []byte) Request {
	return Request{Key: kmsg.Key(h.key), Version: h.version, ClientID: h.clientID, Body: body}
}

// Call follows one request to its end.
type Call interface {
	// Answer is given the body of the response, if there is one, before any rule acts on it. It may block. Unless it
	// returns true, the response is dropped and its connection reset.
	Answer(ctx context.Context, body []byte) (deliver bool)
	// End is always called, once and last. If the response is delivered, that is before the client can have it.
	End(delivered bool)
}

// entrance is a port of a proxy. All but the proxy's first have an observer.
type entrance struct {
	// port is guarded by Proxy.mu.
	*port
	observer Observer
	// addresses, if set, leads the entrance's clients to its peers at the other proxies.
	addresses *Remote
	// requests counts an observer's requests by their API key.
	requests [128]atomic.Int64
}

// Entrances is a further port at each of a cluster's proxies, for clients that are to be told from the rest. Those
// clients are only ever given the addresses of these ports. The proxies' rules apply to them as to any other.
type Entrances struct{ at map[*Proxy]*entrance }

// OpenEntrances opens a port at each proxy.
func OpenEntrances(proxies map[int32]*Proxy, o Observer) (*Entrances, error) {
	all := &Entrances{at: map[*Proxy]*entrance{}}
	addresses := &Remote{Ports: map[int32]int32{}}
	for id, proxy := range proxies {
		port, err := openPort()
		if err != nil {
			all.Close()
			return nil, err
		}
		addresses.Ports[id] = portNumber(port.addr)
		all.at[proxy] = &entrance{port: port, observer: o, addresses: addresses}
	}
	for proxy, e := range all.at {
		proxy.open(e)
	}
	return all, nil
}

func portNumber(addr net.Addr) int32 { return int32(addr.(*net.TCPAddr).Port) }

// Addr is the address of the port at one of the proxies.
func (all *Entrances) Addr(p *Proxy) net.Addr { return all.at[p].addr }

// Close closes the ports, and resets their connections.
func (all *Entrances) Close() {
	for proxy, e := range all.at {
		proxy.shut(e)
	}
}

func (p *Proxy) open(e *entrance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.entrances = append(p.entrances, e)
	if p.refusals > 0 {
		e.refuse()
		return
	}
	p.startAccepting(e)
}

func (p *Proxy) shut(e *entrance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.entrances = slices.DeleteFunc(p.entrances, func(other *entrance) bool { return other == e })
	e.close()
	for s := range p.sessions {
		if s.entrance == e {
			s.reset()
		}
	}
}

// startAccepting serves an entrance until its listener is closed. The caller holds p.mu.
func (p *Proxy) startAccepting(e *entrance) {
	listener := e.listener
	p.workers.Go(func() {
		for {
			client, err := openfiles.Accept(listener)
			switch {
			case err == nil:
				p.workers.Go(func() { p.serve(e, client) })
			case errors.Is(err, net.ErrClosed) || !wait.For(p.ctx, retryEvery):
				return
			}
		}
	})
}

// Observed counts the requests of a type that came through the open Entrances.
func (p *Proxy) Observed(key kmsg.Key) (count int64) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, e := range p.entrances {
		count += e.requests[key].Load()
	}
	return count
}

// FollowOwnPort has the requests of every connection to the proxy's first port followed, by one Follower for all.
func (p *Proxy) FollowOwnPort(f Follower) { p.ownFollower.Store(&f) }

// follow tells the observer, if there is one, of a request.
func (s *session) follow(h header, body []byte) (call Call, forward bool) {
	if h.key < 0 || int(h.key) >= len(s.entrance.requests) {
		return nil, true
	}
	r := h.request(body)
	if s.follower != nil {
		s.entrance.requests[h.key].Add(1)
		return s.follower(s.ctx, r)
	}
	if own := s.proxy.ownFollower.Load(); own != nil {
		return (*own)(s.ctx, r)
	}
	return nil, true
}
