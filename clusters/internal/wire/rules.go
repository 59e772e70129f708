package wire

import (
	"slices"
	"time"
)

func (p *Proxy) add(r *Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, r)
	if r.Action != Cut && r.Action != Reset {
		return
	}
	for s := range p.sessions {
		if s.ctx.Err() == nil && r.matches(s, r.Action, r.Key) && r.take() {
			s.reset()
		}
	}
}

func (p *Proxy) remove(r *Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = slices.DeleteFunc(p.rules, func(other *Rule) bool { return other == r })
}

// take returns the first rule that acts on this request. It asks applies, if there is one, only
// when a rule matches, so that traffic is decoded only while a fault is looking at it.
func (s *session) take(action Action, key int16, applies func(*Rule) bool) *Rule {
	p := s.proxy
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.rules {
		if r.matches(s, action, key) && (applies == nil || applies(r)) && r.take() {
			return r
		}
	}
	return nil
}

// find returns the first rule of an action on whole connections, or nil.
func (s *session) find(action Action) *Rule {
	p := s.proxy
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.rules {
		if r.matches(s, action, AnyRequest) {
			return r
		}
	}
	return nil
}

// delays takes every delay in force, and adds them up, so that one does not hide another.
func (s *session) delays(key int16) (rules []*Rule, total time.Duration) {
	p := s.proxy
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.rules {
		if r.matches(s, Delay, key) && r.take() {
			rules = append(rules, r)
			total += r.Latency
		}
	}
	return rules, total
}
