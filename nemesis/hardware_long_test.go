//go:build long

package nemesis

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// skew returns how far ahead of this machine's clock the leader stamps a record.
func (o observer) skew() (skew time.Duration) {
	_ = o.withClient(false, 2*second, func(ctx context.Context, c *kgo.Client) error {
		if err := c.ProduceSync(ctx, &kgo.Record{Topic: o.topic}).FirstErr(); err != nil {
			return err
		}
		reader, err := kgo.NewClient(kgo.SeedBrokers(o.cluster.Seeds()...), kgo.ConsumeTopics(o.topic),
			kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd().Relative(-1)))
		if err != nil {
			return err
		}
		defer reader.Close()
		for r := range reader.PollFetches(ctx).RecordsAll() {
			skew = time.Until(r.Timestamp)
		}
		return nil
	})
	return skew
}

func (o observer) start() (start int64) {
	_ = o.withClient(true, 2*second, func(ctx context.Context, c *kgo.Client) error {
		starts, err := kadm.NewClient(c).ListStartOffsets(ctx, o.topic)
		listed, _ := starts.Lookup(o.topic, 0)
		start = listed.Offset
		return err
	})
	return start
}

// stoppedBy says that broker 1 is down and no other, and that its log has these words.
func (o observer) stoppedBy(words string, since time.Time) bool {
	_ = o.write(100_000, second)
	if !o.down() {
		return false
	}
	dir := o.TempDir()
	if err := o.cluster.SaveLogs(o.Context(), dir, since); err != nil {
		return false
	}
	log, _ := os.ReadFile(filepath.Join(dir, "broker-1.log"))
	return strings.Contains(string(log), words) && o.ping(2, true) == nil && o.ping(3, true) == nil
}

func TestFaultsOfClocksDisksAndOperatorsOnRealKafka(t *testing.T) {
	testenv.Require(t, "Docker", clusters.FindDocker(t.Context()))
	spec := clusters.Spec{Brokers: 3, Controllers: 1}
	options := clusters.Options{Clocks: true, Syncs: true, SmallDisks: true}
	c, err := clusters.Start(t.Context(), clusters.Host{Kind: clusters.Docker}, spec, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	var began time.Time
	skewed := func(by time.Duration) func(observer) bool {
		return func(o observer) bool { return (o.skew() - by).Abs() < 10*second }
	}
	for i, test := range []struct {
		fault Fault
		seen  func(observer) bool
	}{
		{Fault{Kind: "clock-skew", Action: clockSkew{By: time.Hour}, For: 5 * second}, skewed(time.Hour)},
		{Fault{Kind: "clock-skew", Action: clockSkew{By: -5 * time.Minute}, For: 5 * second}, skewed(-5 * time.Minute)},
		{Fault{Kind: "slow-disk", Action: slowDisk{Latency: 2 * second}, For: 6 * second}, func(o observer) bool {
			return o.unreplicated(1)
		}},
		{Fault{Kind: "disk-error", For: 5 * second}, func(o observer) bool {
			return o.stoppedBy("because all log dirs", began)
		}},
		{Fault{Kind: "disk-full", For: 5 * second}, func(o observer) bool {
			return o.stoppedBy("No space left on device", began)
		}},
		{Fault{Kind: "trim-log"}, func(o observer) bool { return o.start() == 1 }},
		{Fault{Kind: "recreate-topic"}, func(o observer) bool { return o.end() == 0 }},
	} {
		t.Run(test.fault.Kind, func(t *testing.T) {
			o := observer{t, c, fmt.Sprint("t", i)}
			config := map[string]string{"message.timestamp.type": "LogAppendTime", "flush.messages": "1"}
			topic := clusters.Topic{Partitions: 1, Config: config}
			if err := c.CreateTopics(t.Context(), []string{o.topic}, topic); err != nil {
				t.Fatal(err)
			}
			if err := o.write(1000, 10*second); err != nil {
				t.Fatal(err)
			}
			began = time.Now()
			recorded := o.fire(Setup{Cluster: spec, Topic: topic, Duration: second, Workload: noWorkload{}}, test.fault)
			o.await("its effect", func() bool { return test.seen(o) })
			if !slices.ContainsFunc(recorded(), func(e history.Event) bool {
				return e.Type == history.FaultProof && e.Outcome == history.OK
			}) {
				t.Error("it did not land")
			}
			o.await("its repair", func() bool {
				return o.write(1, second) == nil && len(o.partitions()[0].ISR) == 3 && o.skew().Abs() < 10*second
			})
			if err := c.DeleteTopics(t.Context(), []string{o.topic}); err != nil {
				t.Fatal(err)
			}
		})
	}
}
