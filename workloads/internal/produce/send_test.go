package produce

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
	"github.com/ordeal-harness/ordeal/workloads/internal/testenv"
)

// countingClient counts sends, and never ends one.
type countingClient struct {
	client
	produced int
}

func (c *countingClient) Produce(context.Context, *kgo.Record, func(*kgo.Record, error)) {
	c.produced++
}

func TestAProducerKeepsToItsShareOfTheRate(t *testing.T) {
	for _, c := range []struct {
		rate          spec.Rate
		heldUp, sends time.Duration
		want          int
	}{
		{rate: 1000, sends: 2 * time.Second, want: 1000},
		{rate: 1, sends: 5 * time.Second, want: 3},
		{rate: 20_000, sends: time.Second, want: 10_000},
		{rate: 1000, heldUp: time.Minute, sends: time.Second, want: 1000}, // it makes up for one second
	} {
		synctest.Test(t, func(t *testing.T) {
			s, _, _ := spec.Resolve(spec.Producers{Count: 2, Rate: c.rate}, nil)
			env := testenv.New(t).Environment
			env.Entities = Entities(s, env.History)
			counter := &countingClient{}
			p := &producer{
				all: &Producers{}, env: env, spec: &s, slot: &slot{source: newSource(s, 1, 0, nil)},
				lifetime: environment.NewLifetime(t.Context()), limiter: newLimiter(s), client: counter,
			}
			time.Sleep(c.heldUp)
			for began := time.Now(); time.Since(began) < c.sends; {
				p.sendDue()
			}
			if got := counter.produced; got > c.want+1 || got < c.want-c.want/100 {
				t.Errorf("%+v: it sent %d", c, got)
			}
		})
	}
}
