package wire

import (
	"sync"
	"sync/atomic"
	"time"
)

// Action is what a rule does.
type Action int

// The actions.
const (
	// Cut resets every connection, open or new.
	Cut Action = iota + 1
	// Reset resets the connections that are open when the rule is added.
	Reset
	// DropAck lets a request succeed, then resets its connection in place of the response.
	DropAck
	// Late resets a request's connection, and hands the request to the broker when the rule ends.
	Late
	// Inject answers a request with an error. The broker never sees it.
	Inject
	// Delay holds responses back.
	Delay
	// Swallow takes requests and does nothing with them, as the sockets of a dying process do.
	Swallow
	// Hold keeps a request from the broker for a while.
	Hold
)

// AnyRequest is the Key of a rule that matches all requests.
const AnyRequest int16 = -1

// Rule is one fault. It may be added to several proxies, which then share its Limit.
type Rule struct {
	Action Action
	// Key is the API key of the requests that the rule matches, or AnyRequest.
	Key int16
	// Limit is how many requests it acts on. Zero is no limit.
	Limit int64
	// Code is the error of Inject.
	Code int16
	// Latency is the length of a Delay or a Hold.
	Latency time.Duration

	taken, hits atomic.Int64
	spent       chan struct{}
	ended       chan struct{}
	// held counts the Late requests that are still to be answered.
	held    sync.WaitGroup
	proxies []*Proxy
}

// Begin puts the rule in force on the proxies. A rule is begun once.
func (r *Rule) Begin(proxies ...*Proxy) {
	r.spent, r.ended, r.proxies = make(chan struct{}), make(chan struct{}), proxies
	for _, p := range proxies {
		p.add(r)
	}
}

// Spent is closed when the rule has acted on Limit requests.
func (r *Rule) Spent() <-chan struct{} { return r.spent }

// End lifts the rule, delivers what it held, and returns how often it had its effect: connections
// reset, or responses dropped, replaced or delayed, or late requests that the broker answered.
func (r *Rule) End() int64 {
	for _, p := range r.proxies {
		p.remove(r)
	}
	close(r.ended)
	r.held.Wait()
	return r.hits.Load()
}

func (r *Rule) matches(action Action, key int16) bool {
	return r.Action == action && (r.Key == AnyRequest || r.Key == key) &&
		(r.Limit == 0 || r.taken.Load() < r.Limit)
}

// take claims one of the rule's turns. A Late request counts as a hit only once it is answered.
func (r *Rule) take() bool {
	n := r.taken.Add(1)
	if r.Limit > 0 && n > r.Limit {
		return false
	}
	if r.Action == Late {
		r.held.Add(1)
	} else {
		r.hits.Add(1)
	}
	if n == r.Limit {
		close(r.spent)
	}
	return true
}
