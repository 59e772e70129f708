package clusters

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

func TestNodesTakeTheRacksInTurn(t *testing.T) {
	s := Spec{Brokers: 4, Controllers: 3, Racks: []string{"a", "B"}}
	if got := fmt.Sprint(s.Layout()); got != "[{a [1 3] [101 103]} {B [2 4] [102]}]" {
		t.Error(got)
	}
	if got := s.ownSettings()[4][brokerRack]; got != "B" {
		t.Error("broker 4 is in", got)
	}
	if (Config{Spec: s}).Equal(Config{Spec: Spec{Brokers: 4, Controllers: 3}}) {
		t.Error("a cluster without racks would serve a run that has them")
	}
}

func TestARestartCannotChangeEverySetting(t *testing.T) {
	topic := Topic{Config: map[string]string{"segment.bytes": "1000000"}}
	for name, want := range map[string]string{
		"num.replica.fetchers": "", "log.retention.check.interval.ms": "", "broker.rack": "cluster.racks",
		"log.dirs": "wires up", "offsets.topic.num.partitions": "internal topic", "min.insync.replicas": "own value",
		"log.retention.ms": "from its start", "log.segment.bytes": "topic.config",
	} {
		err := ValidateChange(map[string]string{name: "2"}, topic)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestOnlyABrokerThatNeverLedAPartitionCountsAsItsFollower(t *testing.T) {
	type sample struct {
		leader, epoch int32
		served        bool
	}
	for name, test := range map[string]struct {
		samples []sample
		want    int
	}{
		"a follower, once":             {[]sample{{1, 0, false}, {1, 0, true}, {1, 0, true}}, 1},
		"an idle follower":             {[]sample{{1, 0, false}, {1, 0, false}}, 0},
		"the leader":                   {[]sample{{2, 0, false}, {2, 0, true}}, 0},
		"a former leader's answer":     {[]sample{{2, 0, false}, {1, 1, false}, {1, 1, true}}, 0},
		"a lead between two samples":   {[]sample{{1, 0, false}, {1, 2, true}}, 0},
		"records before any sample":    {[]sample{{1, 0, true}}, 0},
		"a follower of another leader": {[]sample{{1, 0, false}, {3, 1, false}, {3, 1, true}}, 1},
	} {
		tracker, got := followerTracker{}, 0
		for _, s := range test.samples {
			topic := kmsg.MetadataResponseTopic{Topic: new("t"), TopicID: [16]byte{7}}
			topic.Partitions = []kmsg.MetadataResponseTopicPartition{{Leader: s.leader, LeaderEpoch: s.epoch}}
			served := []wire.Served{{Topic: "other"}}
			if s.served {
				served = append(served, wire.Served{TopicID: topic.TopicID})
			}
			got += len(tracker.see(2, &kmsg.MetadataResponse{Topics: []kmsg.MetadataResponseTopic{topic}}, served))
		}
		if got != test.want {
			t.Errorf("%s: %d reads, want %d", name, got, test.want)
		}
	}
}
