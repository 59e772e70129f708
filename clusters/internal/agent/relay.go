package agent

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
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

type shape struct {
	Link
	// free is when a throttled link has carried all that it has accepted.
	free time.Time
	// heldUp counts the bytes that had to wait.
	heldUp int64
	lifted chan struct{}
}

type chunk struct {
	data []byte
	due  time.Time
}

func newRelay() *relay { return &relay{shapes: map[int64]*shape{}} }

func (r *relay) add(link Link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shapes[link.ID] = &shape{Link: link, lifted: make(chan struct{})}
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

func (r *relay) listen(addr, target string) (net.Listener, error) {
	listener, err := net.Listen("tcp4", addr)
	if err != nil {
		return nil, err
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
	return listener, nil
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
	var (
		until  time.Time
		lifted chan struct{}
	)
	r.mu.Lock()
	for _, s := range r.shapes {
		if s.Rate == 0 || !slices.Contains(s.Peers, peer) {
			continue
		}
		if now := time.Now(); s.free.Before(now) {
			s.free = now
		}
		s.free = s.free.Add(time.Duration(int64(n) * int64(time.Second) / s.Rate))
		// A wait under a millisecond is lost in the noise of a real network: it is no proof.
		if time.Until(s.free) >= time.Millisecond {
			s.heldUp += int64(n)
		}
		if s.free.After(until) {
			until, lifted = s.free, s.lifted
		}
	}
	r.mu.Unlock()
	if lifted == nil {
		return
	}
	select {
	case <-time.After(time.Until(until)):
	case <-lifted:
	}
}
