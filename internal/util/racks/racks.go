// Package racks says what is left of a cluster when one of its racks is lost.
package racks

// Rack is a zone, with the ids of the nodes in it.
type Rack struct {
	Name        string  `json:"name"`
	Brokers     []int32 `json:"brokers"`
	Controllers []int32 `json:"controllers,omitempty"`
}

// Layout is all the racks of a cluster.
type Layout []Rack

// ReplicasLeft returns the fewest replicas that a partition can have outside a rack. Kafka deals replicas to the racks
// in rounds, at most one to a broker, and any rack may come first.
func (l Layout) ReplicasLeft(lost Rack, replicas int) int {
	left, undealt := replicas, replicas
	for round := 0; round < len(lost.Brokers) && undealt > 0; round++ {
		left--
		for _, r := range l {
			if len(r.Brokers) > round {
				undealt--
			}
		}
	}
	return left
}

// KeepsQuorum says whether most of the controllers are outside a rack.
func (l Layout) KeepsQuorum(lost Rack) bool {
	all := 0
	for _, r := range l {
		all += len(r.Controllers)
	}
	return 2*len(lost.Controllers) < all
}
