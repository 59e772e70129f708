package wire

import (
	"bufio"
	"net"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func (s *session) readResponses(broker net.Conn) {
	defer close(s.responses)
	in := bufio.NewReader(broker)
	for {
		frame, err := readFrame(in, maxFrame)
		if err != nil {
			if s.ctx.Err() == nil {
				s.proxy.suspect()
			}
			return
		}
		s.answered.Add(1)
		s.responses <- response{frame: frame, at: time.Now()}
	}
}

// writeResponses answers requests in their order, and returns when either side is gone.
func (s *session) writeResponses() {
	var early *response
	for {
		// The broker is watched while nothing is pending too: with acks=0, a closed connection
		// is the only news that a client gets of a dead one.
		watched := s.responses
		if early != nil {
			watched = nil
		}
		select {
		case <-s.ctx.Done():
			return
		case a, open := <-watched:
			if !open || len(s.exchanges) == 0 {
				return
			}
			early = &a
		case ex := <-s.exchanges:
			var answer response
			switch {
			case !ex.reachesBroker():
				answer = response{frame: ex.injection.frame, at: time.Now()}
			case early != nil:
				answer = *early
				early = nil
			default:
				select {
				case answer = <-s.responses:
				case <-s.ctx.Done():
				}
			}
			delivered := answer.frame != nil && s.answer(&ex, answer)
			ex.end(delivered)
			if !delivered {
				return
			}
		}
	}
}

// answer hands one response to the client, and says whether the connection goes on.
func (s *session) answer(ex *exchange, a response) bool {
	body, err := ex.responseBody(a.frame)
	if err != nil {
		return false
	}
	if ex.injection != nil && ex.injection.forwards {
		if frame := ex.injection.replace(ex.header, body); frame != nil {
			a.frame = frame
			body, _ = ex.responseBody(frame)
		} else {
			ex.injection.finish(false)
			ex.injection = nil
		}
	}
	if ex.call != nil && !ex.call.Answer(s.ctx, body) {
		s.reset()
		return false
	}
	if s.take(DropAck, ex.key, func(*Rule) bool { return succeeded(ex.header, body) }) != nil {
		s.reset()
		return false
	}
	delays, latency := s.delays(ex.key)
	open := wait.For(s.ctx, time.Until(a.at.Add(latency)))
	for _, rule := range delays {
		rule.finish(true) // a client that gave up waiting was affected too
	}
	if !open {
		return false
	}
	s.noteResponse(ex.header, body)
	if s.addresses != nil {
		a.frame = s.addresses.readdress(ex.header, a.frame, body)
		if a.frame == nil {
			return false
		}
	}
	if ex.call != nil {
		ex.call.End(true)
		ex.call = nil
	}
	_, err = s.link.Write(a.frame)
	s.noteEnd(err)
	return err == nil
}

func (s *session) deliverLate(broker net.Conn, late *lateRequest) {
	answered := false
	defer func() { late.rule.finish(answered) }()
	select {
	case <-late.rule.ended:
	case <-s.proxy.ctx.Done():
		return
	}
	_ = broker.SetDeadline(time.Now().Add(answerTimeout))
	if _, err := broker.Write(late.frame); err != nil {
		return
	}
	for a := range s.responses {
		if _, err := late.responseBody(a.frame); err == nil {
			answered = true
			return
		}
	}
}
