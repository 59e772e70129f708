package nemesis

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
)

// rackName returns the rack that the fault's target names, if it names one.
func (f Fault) rackName() (name string, named bool) {
	name, named = strings.CutPrefix(f.role(), history.TargetRack)
	return strings.TrimSpace(name), named
}

// describeTarget returns the target in one spelling.
func (f Fault) describeTarget() string {
	if name, named := f.rackName(); named {
		return history.TargetRack + name
	}
	return f.role()
}

// rackNodes returns those nodes of a rack that the firing's kind can hit, controllers first.
func (f *firing) rackNodes(name string) (nodes []int32, remark string) {
	rack, _ := f.Setup.Cluster.Rack(name) // Validate has found it
	remark = ", in rack " + rack.Name
	if f.kind().brokersOnly {
		return rack.Brokers, remark
	}
	return slices.Concat(rack.Controllers, rack.Brokers), remark
}

// spareRacks returns, as targets, the racks without which a correct Kafka still takes writes and commits.
func (s Setup) spareRacks() (targets []string) {
	layout := s.Cluster.Layout()
	internal := min(3, s.Cluster.Brokers) // the replicas of Kafka's own topics, of which a majority must be in sync
	for _, rack := range layout {
		if layout.KeepsQuorum(rack) && layout.ReplicasLeft(rack, s.replicas()) >= s.minISR() &&
			2*layout.ReplicasLeft(rack, internal) > internal {
			targets = append(targets, history.TargetRack+rack.Name)
		}
	}
	return targets
}
