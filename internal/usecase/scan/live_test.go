package scan

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/clusters/connection"
)

func TestATopicThatWasNotReadToItsEndIsNoPass(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.DefaultProduceTopic("orders"))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if err := client.ProduceSync(t.Context(), kgo.StringRecord("{}")).FirstErr(); err != nil {
		t.Fatal(err)
	}
	fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		return nil, nil, true // no answer
	})

	log := topiccheck.NewLog(true)
	l := newLoader(source{topic: "orders", finder: new(finder)}, log, func(string) {})
	l.patience = 50 * time.Millisecond
	if err := l.readLive(t.Context(), connection.Flags{Bootstrap: fake.ListenAddrs()[0]}); err != nil {
		t.Fatal(err)
	}
	if err := log.Seal(topiccheck.Window{}); err != nil {
		t.Fatal(err)
	}
	reasons := topiccheck.Check(log, nil, topiccheck.Options{}).Reasons
	if !strings.Contains(strings.Join(reasons, " "), "not read to its end: nothing came for 50ms") {
		t.Error(reasons)
	}
}
