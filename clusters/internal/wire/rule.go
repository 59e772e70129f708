package wire

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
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
	// Inject answers a request with an error.
	Inject
	// Delay holds responses back.
	Delay
	// Swallow takes requests and does nothing with them, as the sockets of a dying process do.
	Swallow
	// Hold keeps a request from the broker for a while.
	Hold
	// Throttle limits the bytes a second of each connection.
	Throttle
)

// AnyRequest is the Key of a rule that matches all requests.
const AnyRequest int16 = -1

// Clients says whose traffic a rule acts on.
type Clients int

// The clients.
const (
	AllClients Clients = iota
	// ObservedClients are those that came through Entrances, and OtherClients the rest.
	ObservedClients
	OtherClients
)

// Rule is one fault. It may be added to several proxies, which then share its Limit.
type Rule struct {
	Action  Action
	Clients Clients
	// Key is the API key of the requests that the rule matches, or AnyRequest.
	Key int16
	// Limit is how many requests it acts on. Zero is no limit.
	Limit int64
	// Error is that of Inject. AfterWrite says that the broker carries the request out first.
	Error      *kerr.Error
	AfterWrite bool
	// Rate is the bytes a second of Throttle.
	Rate int
	// Latency is the length of a Delay or a Hold.
	Latency time.Duration
	// After, if set, keeps this rule idle until that one has met a request. It is begun first.
	After *Rule

	met, exhausted, ended chan struct{}
	proxies               []*Proxy

	mu sync.Mutex
	// taken counts the requests claimed, open those whose outcome is not yet known, and hits those affected.
	taken, open, hits int64
	// standIns counts the errors that clients got in place of Error.
	standIns map[string]int64
}

// Copy returns a rule that does the same, and has not begun.
func (r *Rule) Copy() *Rule {
	return &Rule{
		Action: r.Action, Clients: r.Clients, Key: r.Key, Limit: r.Limit,
		Error: r.Error, AfterWrite: r.AfterWrite, Rate: r.Rate, Latency: r.Latency,
	}
}

// Begin puts the rule in force on the proxies. A rule is begun once.
func (r *Rule) Begin(proxies ...*Proxy) {
	r.met = make(chan struct{})
	r.exhausted = make(chan struct{})
	r.ended = make(chan struct{})
	r.standIns = map[string]int64{}
	r.proxies = proxies
	for _, p := range proxies {
		p.add(r)
	}
}

// Met is closed when the rule has claimed its first request.
func (r *Rule) Met() <-chan struct{} { return r.met }

func (r *Rule) hasMet() bool {
	select {
	case <-r.met:
		return true
	default:
		return false
	}
}

// Exhausted is closed when the rule has acted on Limit requests.
func (r *Rule) Exhausted() <-chan struct{} { return r.exhausted }

// End lifts the rule, delivers what it held, and returns how often it had its effect: connections
// reset, responses dropped or delayed, errors sent to a client, late requests that the broker answered, or bytes
// throttled.
func (r *Rule) End(ctx context.Context) (hits int64) {
	for _, p := range r.proxies {
		p.remove(r)
	}
	close(r.ended)
	wait.Until(ctx, r.Latency+answerTimeout, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		hits = r.hits
		return r.open == 0
	})
	return hits
}

// StandIns counts the errors that clients got in place of Error, which no broker gives to their requests.
func (r *Rule) StandIns() map[string]int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.standIns)
}

func (r *Rule) noteStandIn(given *kerr.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.standIns[ErrorName(given)]++
}

func (r *Rule) addHits(count int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hits += count
}

func (r *Rule) matches(s *session, action Action, key int16) bool {
	observed := s.entrance.observer != nil
	client := r.Clients == AllClients || observed == (r.Clients == ObservedClients)
	awake := r.After == nil || r.After.hasMet()
	return r.Action == action && client && awake && (r.Key == AnyRequest || r.Key == key)
}

// take claims a request, unless Limit is reached. For Late, Inject and Delay, the claim is open until finish.
func (r *Rule) take() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Limit > 0 && r.taken == r.Limit {
		return false
	}
	r.taken++
	if !r.hasMet() {
		close(r.met)
	}
	if r.Action == Late || r.Action == Inject || r.Action == Delay {
		r.open++
	} else {
		r.hits++
	}
	if r.Action != Inject && r.taken == r.Limit {
		close(r.exhausted)
	}
	return true
}

// finish closes an open claim. An error that never reached its client does not count toward Limit.
func (r *Rule) finish(hit bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open--
	switch {
	case hit:
		r.hits++
		if r.Action == Inject && r.hits == r.Limit {
			close(r.exhausted)
		}
	case r.Action == Inject:
		r.taken--
	}
}
