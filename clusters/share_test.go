package clusters

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// viewWithTopic returns a view that has created one topic.
func viewWithTopic(t *testing.T, c *Cluster, topic string) *Cluster {
	t.Helper()
	view, err := c.Share()
	if err != nil {
		t.Fatal(err)
	}
	if err := view.CreateTopics(t.Context(), []string{topic}, Topic{Partitions: 3}); err != nil {
		t.Fatal(err)
	}
	return view
}

// produceToAll writes to each of three partitions, with a client that knows only the first seed.
func produceToAll(t *testing.T, c *Cluster, topic string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Seeds()[0]), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for p := range int32(3) {
		if err := client.ProduceSync(ctx, &kgo.Record{Topic: topic, Partition: p}).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestViewsOfOneClusterDoNotSeeEachOther(t *testing.T) {
	ctx := t.Context()
	c, err := Start(ctx, Host{Kind: Embedded}, Spec{Brokers: 3, Controllers: 1}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	one, other := viewWithTopic(t, c, "one"), viewWithTopic(t, c, "other")
	defer other.Close()

	// Broker 3 is one that a client learns of from metadata.
	delay := Interception{Action: DelayResponse, Request: "Produce", Latency: time.Millisecond}
	for sender, topic := range map[*Cluster]string{one: "one", other: "other"} {
		fault, err := one.Intercept([]int32{3}, delay)
		if err != nil {
			t.Fatal(err)
		}
		produceToAll(t, sender, topic)
		if proof, err := fault.Repair(ctx); proof.Landed != (sender == one) || err != nil {
			t.Errorf("a fault of the first view, with a client of %s: %+v, %v", topic, proof, err)
		}
	}
	seen := one.Partitions(ctx, "one", "other")
	if len(seen) != 3 || slices.ContainsFunc(seen, func(p Partition) bool { return p.Topic != "one" }) {
		t.Errorf("the first view sees %v", seen)
	}
	if _, err := one.Halt(ctx, []int32{1}, Halt{}); err == nil || !strings.Contains(err.Error(), "other runs") {
		t.Errorf("a kill through a view gives %v", err)
	}
	if err := one.Close(); err != nil {
		t.Fatal(err)
	}
	produceToAll(t, other, "other")
}
