package embedded

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

func TestACoordinatorLeavesADeadBrokerWhicheverVersionLookedItUp(t *testing.T) {
	for _, version := range []int16{2, 4} {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			proxies := map[int32]*wire.Proxy{}
			for id := range int32(3) {
				proxy, err := wire.Listen()
				if err != nil {
					t.Fatal(err)
				}
				defer proxy.Close()
				proxies[id+1] = proxy
			}
			c, err := Start(proxies, map[string]string{"group.min.session.timeout.ms": "1000"})
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			versions := kversion.Stable()
			versions.SetMaxKeyVersion(kmsg.FindCoordinator.Int16(), version)
			client, err := kgo.NewClient(kgo.SeedBrokers(proxies[1].Addr().String()), kgo.MaxVersions(versions))
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			coordinator := func() int32 {
				request := &kmsg.FindCoordinatorRequest{CoordinatorKey: "id", CoordinatorType: 1}
				response, err := request.RequestWith(t.Context(), client)
				if err != nil || response.Version != version {
					t.Fatalf("the answer is %+v, with the error %v", response, err)
				}
				return response.NodeID
			}
			dead := coordinator()
			c.Down([]int32{dead})
			if coordinator() == dead {
				t.Errorf("the coordinator is still broker %d", dead)
			}
		})
	}
}
