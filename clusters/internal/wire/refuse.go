package wire

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// A dead broker's port refuses connections. One that accepts and then closes looks to a client like a listener that
// wants TLS or SASL, and franz-go gives up on it.

const (
	probeEvery   = 50 * time.Millisecond
	probeTimeout = 2 * time.Second
)

// Refuse makes the proxy's ports refuse new connections, until resume is called.
func (p *Proxy) Refuse() (resume func()) {
	defer p.tellWatchers()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusals++
	for _, e := range p.entrances {
		e.refuse()
	}
	return func() {
		p.mu.Lock()
		p.refusals--
		p.mu.Unlock()
		for !p.listen() && wait.For(p.ctx, retryEvery) {
			continue
		}
		p.tellWatchers()
	}
}

// Refuses says whether the ports refuse new connections now.
func (p *Proxy) Refuses() bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.refusals > 0
}

// listen opens the ports that should not refuse, and says whether it could.
func (p *Proxy) listen() (done bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.entrances {
		if p.refusals > 0 || e.listener != nil {
			continue
		}
		if e.listen() != nil {
			return false
		}
		p.startAccepting(e)
	}
	return true
}

// suspect is called when the broker has ended a connection, or taken none. If it is dead, the ports refuse until it
// answers again. A broker that is merely silent may be frozen, and its ports would still accept.
func (p *Proxy) suspect() {
	if p.ctx.Err() != nil || !p.probing.CompareAndSwap(false, true) {
		return
	}
	p.workers.Go(func() {
		defer p.probing.Store(false)
		err := p.probe()
		if err == nil || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) {
			return
		}
		resume := p.Refuse()
		defer resume()
		for wait.For(p.ctx, probeEvery) && p.probe() != nil {
			continue
		}
	})
}

func (p *Proxy) probe() error {
	ctx, cancel := context.WithTimeout(p.ctx, probeTimeout)
	defer cancel()
	_, err := p.Ask(ctx, &kmsg.ApiVersionsRequest{})
	if err != nil {
		return errors.Join(err, ctx.Err())
	}
	return nil
}

// Ask makes one request of the broker itself, on a new connection.
func (p *Proxy) Ask(ctx context.Context, req kmsg.Request) (kmsg.Response, error) {
	conn, err := p.Dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return Exchange(conn, req)
}
