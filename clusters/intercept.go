package clusters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// WireAction is what an Interception does.
type WireAction int

// The actions.
const (
	// CutConnections resets every connection, open or new, until the repair.
	CutConnections WireAction = iota + 1
	// ResetConnections resets the connections that are open now.
	ResetConnections
	// DropResponse lets a request succeed, then resets its connection in place of the response.
	DropResponse
	// DeliverLate resets a request's connection, and hands the request to the broker at the repair.
	DeliverLate
	// InjectError answers a request with Error.
	InjectError
	// DelayResponse holds a response back for Latency.
	DelayResponse
	// HoldRequest keeps a request from the broker for Latency.
	HoldRequest
	// ThrottleConnections limits each connection to Rate.
	ThrottleConnections
)

// Interception says what the wire proxy does to clients' traffic.
type Interception struct {
	Action WireAction
	// Request is a type of request, such as "Produce", in any letter case. Empty is every type.
	Request string
	// Count is how many requests are hit. Zero is no limit.
	Count int
	// Error is the name of the error to inject, such as "NOT_ENOUGH_REPLICAS", in any letter case.
	Error string
	// Timing says when the error comes: BeforeWrite, AfterWrite, or empty for the earliest time at which it can.
	Timing  string
	Latency time.Duration
	// Rate is the bytes a second in each direction.
	Rate int
	// Service says that the user's service must be hit, or the fault has not landed. Count then applies to its
	// requests and to those of Ordeal's clients separately, so that neither uses up the other's.
	Service bool
}

// Validate reports an unknown name, or an answer that no broker gives. The error is a [*keyerr.Error].
func (i Interception) Validate() error {
	_, _, err := i.rule()
	return err
}

// hits says what a rule does, as in "responses were delayed".
type hits struct{ request, noun, what string }

func (h hits) describe(count int64) string {
	text := english.Plural(int(count), h.noun, "") + " " + english.PluralWord(int(count), "was", "were") + " " + h.what
	if h.request != "" {
		return h.request + ": " + text
	}
	return text
}

// rule returns the proxy's rule, and what its hits are.
func (i Interception) rule() (*wire.Rule, hits, error) {
	action, known := map[WireAction]struct {
		wire.Action
		noun, what string
	}{
		CutConnections:      {wire.Cut, "connection", "reset"},
		ResetConnections:    {wire.Reset, "connection", "reset"},
		DropResponse:        {wire.DropAck, "successful response", "dropped"},
		DeliverLate:         {wire.Late, "request", "delivered late and answered"},
		InjectError:         {wire.Inject, "request", "answered with " + strings.ToUpper(i.Error)},
		DelayResponse:       {wire.Delay, "response", "delayed"},
		HoldRequest:         {wire.Hold, "request", "held"},
		ThrottleConnections: {wire.Throttle, "byte", "held up"},
	}[i.Action]
	h := hits{noun: action.noun, what: action.what}
	if !known {
		return nil, h, fmt.Errorf("the wire proxy has no action %d", i.Action)
	}
	rule := &wire.Rule{
		Action: action.Action, Key: wire.AnyRequest, Limit: int64(i.Count), Latency: i.Latency, Rate: i.Rate,
	}
	var err error
	if i.Request != "" {
		rule.Key, err = requestKey(i.Request)
		if err != nil {
			return nil, h, err
		}
		h.request = kmsg.NameForKey(rule.Key)
	}
	if rule.Action == wire.Inject {
		rule.Error, rule.AfterWrite, err = i.injected(kmsg.Key(rule.Key))
	}
	if rule.AfterWrite {
		h.what = "carried out, and then " + h.what
	}
	return rule, h, err
}

func requestKey(name string) (int16, error) {
	var names []string
	for _, key := range wire.Requests() {
		if strings.EqualFold(name, key.Name()) {
			return key.Int16(), nil
		}
		names = append(names, key.Name())
	}
	return 0, keyerr.Errorf("request", "no fault can be aimed at %q; use one of %s",
		name, strings.Join(names, ", "))
}

// Intercept interferes with the traffic between clients and these brokers.
func (c *Cluster) Intercept(brokers []int32, what Interception) (*ActiveFault, error) {
	rule, hits, err := what.rule()
	if err != nil {
		return nil, err
	}
	fault := c.beginFault(nil)
	wasUp := c.down.watch()
	begin := beginForAll
	if what.Service {
		begin = beginForService
	}
	exhausted, end := begin(rule, c.proxiesOf(brokers), hits)
	fault.met = rule.Met()
	fault.exhausted = exhausted
	fault.repair = func(ctx context.Context) (Proof, error) {
		proof := end(ctx)
		return unlessDown(slices.ContainsFunc(brokers, wasUp), proof), nil
	}
	return fault, nil
}

// beginForAll puts a rule in force. end lifts it, and counts its hits.
func beginForAll(
	rule *wire.Rule, proxies []*wire.Proxy, h hits,
) (exhausted <-chan struct{}, end func(context.Context) Proof) {
	rule.Begin(proxies...)
	return rule.Exhausted(), func(ctx context.Context) Proof {
		count := rule.End(ctx)
		return Proof{Landed: count > 0, Measured: h.describe(count) + describeStandIns(rule)}
	}
}

func (c *Cluster) proxiesOf(brokers []int32) []*wire.Proxy {
	var proxies []*wire.Proxy
	for _, id := range brokers {
		if proxy := c.proxies[id]; proxy != nil {
			proxies = append(proxies, proxy)
		}
	}
	return proxies
}
