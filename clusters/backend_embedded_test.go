package clusters

import (
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestAMemberThatDiesWhileItJoinsLosesItsSession(t *testing.T) {
	ctx := t.Context()
	c, err := Start(ctx, Host{Kind: Embedded}, Spec{Brokers: 1, Controllers: 1}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Seeds()...))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	members := func() int {
		groups, err := kadm.NewClient(client).DescribeGroups(ctx, "g")
		if err != nil {
			return -1
		}
		return len(groups["g"].Members)
	}
	// The first is answered at once. The others wait for it to join again, and die meanwhile.
	for i := range 12 {
		conn, err := net.Dial("tcp", c.Seeds()[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, &kmsg.JoinGroupRequest{
			Version: 3, Group: "g", SessionTimeoutMillis: 2000, RebalanceTimeoutMillis: 600_000,
			ProtocolType: "test", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "test"}},
		}, 0))
		if i == 0 && !wait.Until(ctx, time.Minute, func() bool { return members() == 1 }) {
			t.Fatal("the first member did not join")
		}
		_ = conn.Close()
	}
	if !wait.Until(ctx, 30*time.Second, func() bool { return members() == 0 }) {
		t.Errorf("%d dead members are still in the group", members())
	}
}
