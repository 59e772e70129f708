package clusters

import (
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The broker stands for one whose disk was wiped: its partition has no leader until an election is asked for.
func TestAForcedElectionIsReportedOnce(t *testing.T) {
	ctx := t.Context()
	fake, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	c, err := Start(ctx, Host{Kind: External, Remote: &Remote{Bootstrap: fake.ListenAddrs()}}, Spec{}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	c.wiped = true
	if err := c.AwaitHealthy(ctx, 20*time.Second); err != nil || len(c.RecoverySteps()) > 0 {
		t.Fatalf("a healthy cluster was forced to recover: %v", err)
	}

	host, portText, _ := net.SplitHostPort(fake.ListenAddrs()[0])
	port, _ := strconv.Atoi(portText)
	var elected atomic.Bool
	fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		switch response := request.ResponseKind().(type) {
		case *kmsg.ElectLeadersResponse:
			elected.Store(true)
			response.Topics = []kmsg.ElectLeadersResponseTopic{
				{Topic: "t", Partitions: make([]kmsg.ElectLeadersResponseTopicPartition, 1)},
			}
			return response, nil, true
		case *kmsg.MetadataResponse:
			response.Brokers = []kmsg.MetadataResponseBroker{{Host: host, Port: int32(port)}}
			response.ControllerID = 0
			leaderless := kmsg.MetadataResponseTopicPartition{Leader: -1, Replicas: []int32{0}}
			response.Topics = []kmsg.MetadataResponseTopic{
				{Topic: new("t"), Partitions: []kmsg.MetadataResponseTopicPartition{leaderless}},
			}
			return response, nil, !elected.Load()
		}
		return nil, nil, false
	})
	if err := c.AwaitHealthy(ctx, 20*time.Second); err != nil {
		t.Fatal(err)
	}
	steps := c.RecoverySteps()
	if len(steps) != 1 || !strings.Contains(steps[0], "election for partition 0 of t") || len(c.RecoverySteps()) > 0 {
		t.Errorf("the forced steps are %q", steps)
	}
}
