package main

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

const (
	chunkSize = 16 << 10
	// chunksInFlight bounds what one direction of a connection holds while it is delayed.
	chunksInFlight = 256
)

// relay carries connections between nodes, and delays or throttles them on request. It does in
// user space what netem does, because many Docker hosts' kernels lack netem. Its goroutines end
// with their connections, and the agent's exit ends those.
type relay struct {
	mu     sync.Mutex
	shapes map[int64]*shape
}

// shape is a delay or a throttle that is in force.
type shape struct {
	protocol.Link
	// limiter is nil for a delay.
	limiter *rate.Limiter
	// heldUp counts the bytes that had to wait.
	heldUp int64
	lifted chan struct{}
}

func newShape(link protocol.Link) *shape {
	s := &shape{Link: link, lifted: make(chan struct{})}
	if link.Rate > 0 {
		// A millisecond's worth passes at once. A shorter wait is lost in a real network's noise, and proves nothing.
		s.limiter = rate.NewLimiter(rate.Limit(link.Rate), max(1, int(link.Rate/1000)))
	}
	return s
}

// reserve books n bytes on a throttled link, and returns how long they must wait.
func (s *shape) reserve(now time.Time, n int) (delay time.Duration) {
	burst := s.limiter.Burst() // the most that one reservation may take
	for left := n; left > 0; left -= burst {
		delay = s.limiter.ReserveN(now, min(left, burst)).DelayFrom(now)
	}
	if delay > 0 {
		s.heldUp += int64(n)
	}
	return delay
}

type chunk struct {
	data []byte
	due  time.Time
}

func newRelay() *relay { return &relay{shapes: map[int64]*shape{}} }

func (r *relay) add(link protocol.Link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shapes[link.ID] = newShape(link)
}

func (r *relay) remove(id int64) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.shapes[id]
	if s == nil {
		return 0
	}
	delete(r.shapes, id)
	close(s.lifted)
	return s.heldUp
}

func (r *relay) listen(addr, target string) error {
	listener, err := net.Listen("tcp4", addr)
	if err != nil {
		return err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(conn, target)
		}
	}()
	return nil
}

func (r *relay) serve(from net.Conn, target string) {
	defer from.Close()
	to, err := net.DialTimeout("tcp4", target, 5*time.Second)
	if err != nil {
		return
	}
	defer to.Close()
	peer := from.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	done := make(chan struct{}, 2)
	go r.carry(peer, from, to, done)
	go r.carry(peer, to, from, done)
	<-done
}

// carry reads ahead of its writes, so that a delay adds latency and leaves bandwidth alone.
func (r *relay) carry(peer netip.Addr, src, dst net.Conn, done chan<- struct{}) {
	chunks := make(chan chunk, chunksInFlight)
	go func() {
		defer close(chunks)
		buf := make([]byte, chunkSize)
		for {
			n, err := src.Read(buf)
			if n > 0 {
				r.throttle(peer, n)
				chunks <- chunk{data: slices.Clone(buf[:n]), due: time.Now().Add(r.latency(peer, n))}
			}
			if err != nil {
				return
			}
		}
	}()
	for c := range chunks {
		time.Sleep(time.Until(c.due))
		if _, err := dst.Write(c.data); err != nil {
			_ = src.Close()
		}
	}
	done <- struct{}{}
}

func (r *relay) latency(peer netip.Addr, n int) (total time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.shapes {
		if s.Latency > 0 && slices.Contains(s.Peers, peer) {
			total += s.Latency
			s.heldUp += int64(n)
		}
	}
	return total
}

// throttle waits until the slowest throttle on the link has had time to carry n bytes.
func (r *relay) throttle(peer netip.Addr, n int) {
	var longest time.Duration
	var lifted chan struct{}
	r.mu.Lock()
	for _, s := range r.shapes {
		if s.limiter == nil || !slices.Contains(s.Peers, peer) {
			continue
		}
		if delay := s.reserve(time.Now(), n); delay > longest {
			longest = delay
			lifted = s.lifted
		}
	}
	r.mu.Unlock()
	if longest == 0 {
		return
	}
	select {
	case <-time.After(longest):
	case <-lifted:
	}
}
