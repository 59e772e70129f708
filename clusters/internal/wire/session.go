package wire

import (
	"bufio"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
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
	proxy  *Proxy
	remote *Remote
	client net.Conn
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
	// injected is the response, if the broker is not to give one, and rule the Inject rule that made it.
	injected []byte
	rule     *Rule
}

// end says whether the response was handed to the client.
func (ex exchange) end(delivered bool) {
	if ex.rule != nil {
		ex.rule.finish(delivered)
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

func newSession(p *Proxy, client net.Conn) *session {
	s := &session{
		proxy:     p,
		client:    client,
		exchanges: make(chan exchange, pipelineDepth),
		responses: make(chan response, pipelineDepth),
	}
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
		_ = s.client.Close()
		s.cancel()
	})
	late := s.forwardRequests(broker)
	if late != nil {
		s.reset()
	}
	_ = s.client.Close()
	s.cancel()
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

// forwardRequests runs until the connection ends or a request is taken to be delivered late.
func (s *session) forwardRequests(broker net.Conn) *lateRequest {
	in := bufio.NewReader(s.client)
	for s.ctx.Err() == nil {
		frame, err := readFrame(in, maxFrame)
		if err != nil {
			s.noteEnd(err)
			return nil
		}
		h, body, err := parseRequest(frame)
		if err != nil {
			return nil
		}
		s.noteRequest(h)
		if s.proxy.take(Swallow, h.key, nil) != nil {
			// What follows must not overtake it, so the connection carries nothing more.
			_, _ = io.Copy(io.Discard, in)
			return nil
		}
		if rule := s.proxy.take(Hold, h.key, nil); rule != nil && !wait.For(s.ctx, rule.Latency) {
			return nil
		}
		if !h.oneWay {
			if rule := s.proxy.take(Late, h.key, nil); rule != nil {
				return &lateRequest{header: h, frame: frame, rule: rule}
			}
			ex := s.inject(h, body)
			select {
			case s.exchanges <- ex:
			case <-s.ctx.Done():
				ex.end(false)
				return nil
			}
			if ex.injected != nil {
				continue
			}
		}
		if _, err := broker.Write(frame); err != nil {
			return nil
		}
		if !h.oneWay {
			s.asked++
		}
		if key := kmsg.Key(h.key); key == kmsg.JoinGroup || key == kmsg.SyncGroup {
			s.joining = s.asked
		}
	}
	return nil
}

// inject returns a request's exchange, with an error for its response if a rule takes it.
func (s *session) inject(h header, body []byte) exchange {
	var refused []byte
	rule := s.proxy.take(Inject, h.key, func(r *Rule) bool {
		refused = refusal(h, body, r.Code)
		return refused != nil
	})
	if rule == nil {
		return exchange{header: h}
	}
	return exchange{header: h, injected: refused, rule: rule}
}
