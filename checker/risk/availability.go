package risk

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

func (f *finder) maxUnavailable() time.Duration {
	return time.Duration(f.header.Claim.MaxUnavailable * float64(time.Second))
}

// shutdown finds brokers that stop writes for longer than the claim allows whenever one of them is restarted.
func (f *finder) shutdown() {
	const controlled, session = "controlled.shutdown.enable", "broker.session.timeout.ms"
	ms := f.broker.number(session, 9000)
	bound := f.maxUnavailable()
	// Under ZooKeeper, a broker that stops in order ends its session.
	kraft := f.broker["zookeeper.session.timeout.ms"] == ""
	if bound > 0 && kraft && f.broker.word(controlled, "true") == "false" && millis(ms) >= bound {
		f.open(anomaly.Unavailable, "rolling-restart",
			"a broker that stops keeps its partitions until its session ends",
			controlled+"=false", fmt.Sprint(session, "=", ms))
	}
}

// zones finds a planned loss of a rack that may stop writes for longer than the claim allows. Whether it does depends
// on where Kafka happens to put the replicas and their leaders.
func (f *finder) zones() {
	layout, bound := f.header.Racks, f.maxUnavailable()
	replicas, inSync := f.topic.number("replicas", 3), f.topic.number(minISR, f.broker.number(minISR, 1))
	if !slices.ContainsFunc(f.producers, func(p scope) bool { return p.acks() == "all" }) {
		inSync = 1
	}
	for _, fault := range f.header.Faults {
		if bound == 0 || fault.For < bound || fault.LeftOut != "" ||
			!f.header.FaultKinds[fault.Kind].Has(history.StopsNodes) {
			continue
		}
		for _, rack := range layout {
			switch {
			case !strings.EqualFold(fault.Target, history.TargetRack+rack.Name):
			case layout.ReplicasLeft(rack, replicas) < inSync:
				f.open(anomaly.Unavailable, fault.Kind, "a partition may have too few replicas outside rack "+rack.Name,
					fmt.Sprint("racks=", len(layout)), fmt.Sprint("replicas=", replicas),
					fmt.Sprint(minISR, "=", inSync))
			case !layout.KeepsQuorum(rack):
				f.open(anomaly.Unavailable, fault.Kind, "most controllers are in rack "+rack.Name+
					", and without them no leader is elected", fmt.Sprint("racks=", len(layout)))
			}
		}
	}
}
