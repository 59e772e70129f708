package wire

import (
	"bufio"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// forwardRequests runs until the connection ends or a request is taken to be delivered late.
func (s *session) forwardRequests(broker net.Conn) *lateRequest {
	in := bufio.NewReader(s.link)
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
		call, forward := s.follow(h, body)
		ex := exchange{header: h, call: call}
		if !forward {
			s.reset()
		}
		if !forward || !s.holdBack(h, in) {
			ex.end(false)
			return nil
		}
		if h.oneWay {
			ex.end(false)
		} else if rule := s.take(Late, h.key, nil); rule != nil {
			ex.end(false)
			return &lateRequest{header: h, frame: frame, rule: rule}
		}
		if !s.forward(broker, ex, frame, body) {
			return nil
		}
	}
	return nil
}

// holdBack applies the rules that keep a request from the broker, and says whether it goes on.
func (s *session) holdBack(h header, rest io.Reader) bool {
	if s.take(Swallow, h.key, nil) != nil {
		// What follows must not overtake it, so the connection carries nothing more.
		_, _ = io.Copy(io.Discard, rest)
		return false
	}
	rule := s.take(Hold, h.key, nil)
	return rule == nil || wait.For(s.ctx, rule.Latency)
}

// forward hands a request to the broker, unless a rule answers it, and says whether the connection goes on.
func (s *session) forward(broker net.Conn, ex exchange, frame, body []byte) bool {
	if !ex.oneWay {
		ex.injection = s.inject(ex.header, body)
		select {
		case s.exchanges <- ex:
		case <-s.ctx.Done():
			ex.end(false)
			return false
		}
		if !ex.reachesBroker() {
			return true
		}
	}
	if _, err := broker.Write(frame); err != nil {
		return false
	}
	if !ex.oneWay {
		s.asked++
	}
	if key := kmsg.Key(ex.key); key == kmsg.JoinGroup || key == kmsg.SyncGroup {
		s.joining = s.asked
	}
	return true
}
