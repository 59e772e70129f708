package nodeconfig

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

func TestNodesAreWiredToEachOther(t *testing.T) {
	broker := Node{ID: 2, Role: Broker, Host: "b", Advertised: "127.0.0.1:7"}
	first := Node{ID: 101, Role: Controller, Host: "c1"}
	second := Node{ID: 102, Role: Controller, Host: "c2"}
	zooKeeper := Node{ID: 101, Role: ZooKeeper, Host: "z"}
	kraft := Cluster{
		Controllers: []Node{first, second},
		Settings:    map[string]string{"log.dirs": "/elsewhere", "num.io.threads": "1"},
	}
	for name, test := range map[string]struct {
		cluster Cluster
		node    Node
		want    map[string]string
	}{
		"a broker": {kraft, broker, map[string]string{
			"node.id": "2", "process.roles": "broker", "controller.quorum.voters": "101@c1:9093,102@c2:9093",
			"advertised.listeners": "CLIENT://127.0.0.1:7,PEER://b:9093",
			"log.dirs":             "/ordeal/broker-2/data", "num.io.threads": "1",
		}},
		"a controller": {kraft, second, map[string]string{
			"process.roles": "controller", "listeners": "CONTROLLER://:9093", "advertised.listeners": "",
		}},
		"through the relay": {Cluster{Controllers: []Node{first}, Relay: true}, broker, map[string]string{
			"listeners":                "CLIENT://:9092,PEER://:9093",
			"advertised.listeners":     "CLIENT://127.0.0.1:7,PEER://b:9193",
			"controller.quorum.voters": "101@c1:9193",
		}},
		"a broker with ZooKeeper": {Cluster{Controllers: []Node{zooKeeper}}, broker, map[string]string{
			"broker.id": "2", "zookeeper.connect": "z:9093", "process.roles": "",
		}},
		"ZooKeeper": {Cluster{Controllers: []Node{zooKeeper}, Settings: kraft.Settings}, zooKeeper, map[string]string{
			"dataDir": "/ordeal/zookeeper-101/data", "clientPort": "9093", "num.io.threads": "",
		}},
	} {
		got := test.cluster.Properties(test.node)
		for key, want := range test.want {
			if got[key] != want {
				t.Errorf("%s: %s is %q, want %q", name, key, got[key], want)
			}
		}
		arguments := strings.Join(test.node.Arguments(), " ")
		for path := range test.cluster.Files(test.node) {
			if !strings.Contains(arguments, protocol.Root+"/"+path) {
				t.Errorf("%s: %q does not name %s", name, arguments, path)
			}
		}
	}
}

func TestAValueCannotAddASetting(t *testing.T) {
	if got := string(Encode(map[string]string{"a": "1\nb=2\\"})); got != `a=1\u000ab=2\u005c`+"\n" {
		t.Error(got)
	}
}
