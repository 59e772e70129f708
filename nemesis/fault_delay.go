package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type delay struct {
	Between string        `yaml:"between" json:"between,omitempty" default:"clients" enum:"clients,nodes"`
	Latency time.Duration `yaml:"latency" json:"latency,omitempty" default:"100ms" min:"1ms" max:"1m"`
	Request string        `yaml:"request" json:"request,omitempty"`
}

// DelayResponses returns a fault that adds latency to every response from the start of the load.
func DelayResponses(length, latency time.Duration) Fault {
	f := newFault(delay{Latency: latency})
	f.At = new(time.Duration)
	f.For = length
	return f
}

func (d delay) kind() kind {
	k := kind{
		name:    "delay",
		summary: "Adds latency to a broker's responses to clients, or to a node's links to other nodes.",
		keys: map[string]string{
			"between": "Whether it slows the target's responses to clients or its traffic with other nodes.",
			"latency": "The time added.",
			"request": "The type of request whose responses are delayed. The default is every type.",
		},
		target:        all,
		duration:      3 * time.Second,
		validate:      d.validate,
		brokersOnly:   !d.betweenNodes(),
		reach:         ownRun,
		skipIdleCheck: provesWork(d.Request),
		mixable:       true,
		varyInMix:     d.varyInMix,
		varyInHunt:    d.varyInHunt,
		variant:       d.Request,
		hunt:          Traits{Needs: provoker(d.Request)},
	}
	if d.betweenNodes() {
		k.needs = []clusters.Capability{clusters.Network}
		k.cluster.Shaping = true
		k.reach = wholeCluster
	}
	return k
}

func (d delay) betweenNodes() bool { return d.Between == "nodes" }

func (d delay) rule() clusters.Interception {
	return clusters.Interception{Action: clusters.DelayResponse, Request: d.Request, Latency: d.Latency}
}

func (d delay) validate(Fault, Setup) error {
	if d.betweenNodes() && d.Request != "" {
		return keyerr.Errorf("request", "a delay between nodes slows all their traffic; leave it out")
	}
	return d.rule().Validate()
}

func (delay) varyInMix(f Fault, d mixDraw) Fault {
	if d.host.Has(clusters.Network) {
		f.Action = delay{Between: pick(d.rng, []string{"clients", "nodes"})}
	}
	return d.aim(f)
}

// varyInHunt mostly slows one type of request a lot, which opens the time between two steps of a client.
func (d delay) varyInHunt(f Fault, s Setup, rng *rand.Rand) Fault {
	if !d.betweenNodes() && rng.IntN(4) > 0 {
		d.Request, _, _ = drawRequests(s, rng)
		d.Latency = pick(rng, []time.Duration{150 * time.Millisecond, 400 * time.Millisecond})
		f.Action, f.Target = d, all
	}
	return f
}

func (d delay) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	if d.betweenNodes() {
		return f.disruptLinks(ctx, clusters.Links{Latency: d.Latency}, targetLinks)
	}
	return f.intercept(ctx, d.rule())
}
