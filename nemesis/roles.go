package nemesis

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// The roles that a target can name.
const (
	leader           = "leader"
	follower         = "follower"
	controller       = "controller"
	zooKeeper        = "zookeeper"
	groupCoordinator = "group-coordinator"
	txnCoordinator   = "transaction-coordinator"
	random           = "random"
	minority         = "minority"
	majority         = "majority"
	all              = history.TargetAll
)

// firstController is the node id of the first KRaft controller or ZooKeeper server.
const firstController = 101

func roles() []string {
	return []string{
		leader, follower, controller, zooKeeper, groupCoordinator, txnCoordinator, random, minority, majority, all,
	}
}

// nodeID returns the node that the fault's target names, if it is an id and not a role.
func (f Fault) nodeID() (id int, named bool) {
	id, err := strconv.Atoi(f.role())
	return id, err == nil
}

// validateTarget refuses a target that no node of the setup can fill.
func (f Fault) validateTarget(s Setup) error {
	if id, named := f.nodeID(); named {
		isBroker := 1 <= id && id <= s.Cluster.Brokers
		isController := firstController <= id && id < firstController+s.Cluster.Controllers
		if !isBroker && !isController {
			return keyerr.Errorf("target", "there is no node %d; brokers are 1 to %d, and controllers count from %d",
				id, s.Cluster.Brokers, firstController)
		}
		return nil
	}
	if name, named := f.rackName(); named {
		_, err := s.Cluster.Rack(name)
		return keyerr.Under("target", err)
	}
	role := f.role()
	var unused error
	switch {
	case role != "" && !slices.Contains(roles(), role):
		return keyerr.Under("target", unknownName(f.Target, "role, node id or rack:NAME", roles()))
	case role == follower && s.replicas() < 2:
		return keyerr.Errorf("target", "a partition with one replica has no follower; raise topic.replicas")
	case role == minority && s.Cluster.Brokers < 3:
		return keyerr.Errorf("target", "fewer than 3 brokers have no minority; add brokers")
	case role == groupCoordinator:
		unused = s.Workload.CheckGroupCoordinator()
	case role == txnCoordinator:
		unused = s.Workload.CheckTransactions()
	}
	if unused != nil {
		return keyerr.Errorf("target", "there is no %s, because %w", role, unused)
	}
	return nil
}

// unsupportedTarget says why the fault cannot be aimed at its target on a host, or returns "".
func (f Fault) unsupportedTarget(h clusters.Host, s Setup) string {
	role := f.role()
	id, _ := f.nodeID()
	hasZooKeeper := h.ZooKeeper(s.Cluster)
	// With ZooKeeper the controller is a broker.
	notBroker := role == zooKeeper || id > s.Cluster.Brokers || role == controller && !hasZooKeeper
	switch {
	case !notBroker:
		return ""
	case !h.Has(clusters.Controllers):
		return "the target " + role + " " + h.Lacks(clusters.Controllers)
	case role == zooKeeper && !hasZooKeeper:
		return "this cluster has no ZooKeeper"
	case f.kind().brokersOnly:
		return fmt.Sprintf("%s can only be aimed at brokers, and %s is not one here", f.Kind, role)
	}
	return ""
}
