package wire

import (
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestAThrottleHoldsARequestUntilItEnds(t *testing.T) {
	r := newFixture(t)
	rule := &Rule{Action: Throttle, Key: AnyRequest, Rate: 1000}
	rule.Begin(r.proxy)
	conn, err := net.Dial("tcp", r.proxy.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	request := requestOf(kmsg.Produce).(*kmsg.ProduceRequest)
	request.Topics[0].Partitions[0].Records = make([]byte, 4<<20) // over an hour's worth
	answered := make(chan error, 1)
	go func() {
		_, err := Exchange(conn, request)
		answered <- err
	}()
	wait.Until(t.Context(), time.Minute, func() bool {
		rule.mu.Lock()
		defer rule.mu.Unlock()
		return rule.hits >= 100
	})
	if len(r.received) > 0 {
		t.Error("the broker has the request already")
	}
	if bytes := rule.End(t.Context()); bytes < 100 || bytes > 1<<20 {
		t.Errorf("%d bytes were throttled", bytes)
	}
	if err := <-answered; err != nil {
		t.Error(err)
	}
}
