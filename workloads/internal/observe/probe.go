package observe

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
)

const probeTimeout = 20 * time.Second

// Probe records whether a fresh client can write and read a topic of its own, through the proxies as the clients
// under test would. That tells a stall of those from a cluster that is down.
func (o *Observer) Probe(ctx context.Context) {
	h := o.env.History
	probe := history.Event{Type: history.Probe, Began: h.Now(), Outcome: history.OK}
	if err := o.probe(ctx); err != nil {
		probe.Outcome = history.Fail
		probe.Text = h.Name(err.Error())
	}
	h.Record(probe)
}

func (o *Observer) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	topic := "ordeal-" + strings.ToLower(rand.Text()) + "-probe" // the run's own topic may have a fixed name
	if err := o.env.CreateTopic(ctx, topic); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(o.env.Seeds...), kgo.WithContext(ctx), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer client.Close()
	client.Produce(ctx, &kgo.Record{Topic: topic}, nil)
	for ctx.Err() == nil {
		if client.PollFetches(ctx).NumRecords() > 0 {
			return nil
		}
	}
	return fmt.Errorf("its record did not come back in %s", probeTimeout)
}
