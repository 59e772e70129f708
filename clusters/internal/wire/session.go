package wire

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
)

const (
	// pipelineDepth bounds the requests and responses that wait in one session.
	pipelineDepth = 256
	// answerTimeout bounds the wait for the broker's answer to a late request, or to those that
	// stand before an injected error.
	answerTimeout = 10 * time.Second
)

// session is one client connection and its connection to the broker. Kafka answers the requests of
// a connection in order, so a queue pairs them with their responses.
type session struct {
	proxy    *Proxy
	entrance *entrance
	client   net.Conn
	// link reads from the client and writes to it.
	link *link
	// addresses is nil if the client may be told those that the brokers advertise.
	addresses *Remote
	// follower is nil unless the entrance has an observer.
	follower Follower
	// ctx ends when the client's side does. The broker's side outlives it for a late request.
	ctx       context.Context
	cancel    context.CancelFunc
	exchanges chan exchange
	responses chan response
	// asked and answered count the requests that the broker owes a response, and its responses.
	// joining is the number of the last that was a JoinGroup or a SyncGroup.
	asked, joining int64
	answered       atomic.Int64
	seen           readers.Conn
	// lastRecords is when a Fetch last brought records.
	lastRecords atomic.Pointer[time.Time]
}

// exchange is a request that awaits its response.
type exchange struct {
	header
	// injection is nil unless it is to get an error.
	injection *injection
	// call is nil unless an observer follows the request.
	call Call
}

// reachesBroker says whether the broker gets the request, and so owes a response.
func (ex exchange) reachesBroker() bool { return ex.injection == nil || ex.injection.forwards }

// end says whether the response was handed to the client.
func (ex exchange) end(delivered bool) {
	if ex.injection != nil {
		ex.injection.finish(delivered)
	}
	if ex.call != nil {
		ex.call.End(delivered)
	}
}

// response is a frame from the broker, with the time at which it came.
type response struct {
	frame []byte
	at    time.Time
}

// lateRequest is a request that a Late rule took.
type lateRequest struct {
	header
	frame []byte
	rule  *Rule
}

func newSession(p *Proxy, e *entrance, client net.Conn) *session {
	s := &session{
		proxy:     p,
		entrance:  e,
		client:    client,
		exchanges: make(chan exchange, pipelineDepth),
		responses: make(chan response, pipelineDepth),
	}
	s.link = &link{session: s}
	s.ctx, s.cancel = context.WithCancel(p.ctx)
	return s
}

// reset ends the client's connection as a broken network does, with no orderly close.
func (s *session) reset() {
	if tcp, ok := s.client.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = s.client.Close()
	s.cancel()
}

// hangUp ends the client's connection in order, unless the broker had answered no more than ApiVersions. A client
// takes an orderly close at that point for a demand for TLS or SASL, where the broker has most likely just died.
func (s *session) hangUp() {
	if s.answered.Load() <= 1 {
		s.reset()
	}
	_ = s.client.Close()
	s.cancel()
}

func (s *session) run(broker net.Conn) {
	defer context.AfterFunc(s.proxy.ctx, func() { _ = broker.Close() })()
	// A frozen broker blocks writes; the session must still end when its client is cut off.
	unblocked := make(chan struct{})
	context.AfterFunc(s.ctx, func() {
		_ = broker.SetWriteDeadline(time.Now())
		close(unblocked)
	})

	var reader, writer sync.WaitGroup
	reader.Go(func() { s.readResponses(broker) })
	writer.Go(func() {
		s.writeResponses()
		s.hangUp()
	})
	late := s.forwardRequests(broker)
	if late != nil {
		s.reset()
	}
	s.hangUp()
	writer.Wait()
	for len(s.exchanges) > 0 {
		(<-s.exchanges).end(false)
	}
	if late != nil {
		<-unblocked
		s.deliverLate(broker, late)
	}
	s.proxy.unregister(s)
	if s.proxy.AwaitJoins.Load() {
		for open := true; open && s.answered.Load() < s.joining; {
			_, open = <-s.responses
		}
	}
	_ = broker.Close()
	for open := true; open; {
		_, open = <-s.responses // emptying the queue lets the reader see the closed connection
	}
	reader.Wait()
}
