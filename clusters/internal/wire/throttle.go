package wire

import (
	"net"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// slicesASecond is how many pieces a second's bytes pass in.
	slicesASecond = 50
	// A small socket buffer makes a throttled client's own fill up. The kernel does not size one again that has been
	// set, so it gets the large size afterwards.
	smallBuffer, largeBuffer = 64 << 10, 4 << 20
)

// link is the client's connection, as slow as a Throttle rule makes it. Each direction has the rule's rate.
type link struct {
	*session
	// narrowed says that the read buffer is small. Only Read uses it.
	narrowed bool
}

func (l *link) Read(p []byte) (int, error) {
	rule := l.find(Throttle)
	if tcp, ok := l.client.(*net.TCPConn); ok && l.narrowed != (rule != nil) {
		l.narrowed = rule != nil
		_ = tcp.SetReadBuffer(map[bool]int{true: smallBuffer, false: largeBuffer}[l.narrowed])
	}
	n, err := l.client.Read(p[:rule.slice(len(p))])
	l.pace(rule, n)
	return n, err
}

func (l *link) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		rule := l.find(Throttle)
		n := rule.slice(len(p) - written)
		l.pace(rule, n)
		n, err = l.client.Write(p[written : written+n])
		written += n
	}
	return written, err
}

// slice returns how many of some bytes pass at once. The rule may be nil.
func (r *Rule) slice(bytes int) int {
	if r == nil {
		return bytes
	}
	return min(bytes, max(1, r.Rate/slicesASecond))
}

// pace waits as long as some bytes take, or until the rule has ended.
func (l *link) pace(rule *Rule, bytes int) {
	if rule == nil || bytes == 0 {
		return
	}
	rule.addHits(int64(bytes))
	wait.Closed(l.ctx, rule.ended, time.Duration(bytes)*time.Second/time.Duration(rule.Rate))
}
