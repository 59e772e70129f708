package nemesis

import (
	"cmp"
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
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
	all              = "all"
)

// kind is all that is known about one kind of fault.
type kind struct {
	// keys are those that it takes besides kind, at, every, when and optional.
	keys string
	// target and lasts are the defaults of those keys.
	target string
	lasts  time.Duration
	// docker says that it needs real Kafka, and brokers that it cannot be aimed at another node.
	docker, brokers bool
	// fire makes the fault, holds it, and repairs it.
	fire func(*firing, context.Context) (clusters.Proof, error)
}

// kindOf returns the zero kind for an unknown name.
func kindOf(name string) kind {
	const s = time.Second
	switch name {
	case "kill":
		return kind{keys: "target partition for", target: leader, lasts: 3 * s, fire: (*firing).halt}
	case "stop":
		return kind{keys: "target partition for", target: leader, lasts: s, docker: true, fire: (*firing).halt}
	case "pause":
		return kind{keys: "target partition for", target: leader, lasts: 4 * s, docker: true, fire: (*firing).pause}
	case "rolling-restart":
		return kind{keys: "target partition kafka", target: all, docker: true, fire: (*firing).roll}
	case "power-loss":
		return kind{keys: "target partition for percent", target: leader, lasts: s, docker: true, fire: (*firing).halt}
	case "wipe-disk":
		return kind{keys: "target partition for", target: leader, lasts: s, docker: true, brokers: true, fire: (*firing).halt}
	case "isolate":
		return kind{keys: "target partition for from", target: leader, lasts: 4 * s, docker: true, fire: (*firing).harm}
	case "split":
		return kind{keys: "target partition for shape", target: leader, lasts: 4 * s, docker: true, fire: (*firing).harm}
	case "packet-loss":
		return kind{keys: "target partition for percent", target: leader, lasts: 3 * s, docker: true, fire: (*firing).harm}
	case "throttle":
		return kind{keys: "target partition for rate", target: leader, lasts: 3 * s, docker: true, fire: (*firing).harm}
	case "delay":
		return kind{keys: "target partition for between latency request", target: all, lasts: 3 * s, fire: (*firing).delay}
	case "cut-clients":
		return kind{keys: "target partition for", target: leader, lasts: 2 * s, brokers: true, fire: (*firing).intercept}
	case "reset-connections":
		return kind{keys: "target partition", target: all, brokers: true, fire: (*firing).intercept}
	case "drop-ack":
		return kind{keys: "target partition for request count", target: all, brokers: true, fire: (*firing).intercept}
	case "late-request":
		return kind{keys: "target partition for request count", target: all, lasts: 2 * s, brokers: true, fire: (*firing).intercept}
	case "inject-error":
		return kind{keys: "target partition for request count error", target: all, brokers: true, fire: (*firing).intercept}
	case "add-partitions":
		return kind{keys: "to", fire: (*firing).addPartitions}
	case "move-leader":
		return kind{keys: "target partition", target: leader, brokers: true, fire: (*firing).moveLeader}
	case "reassign":
		return kind{keys: "target partition", target: leader, docker: true, brokers: true, fire: (*firing).reassign}
	case "crash-consumer", "crash-producer":
		return kind{keys: "for", fire: (*firing).application}
	case "freeze-consumer", "poison":
		return kind{keys: "for", lasts: s / 2, fire: (*firing).application}
	case "sink-outage":
		return kind{keys: "for", lasts: s, fire: (*firing).application}
	case "scale-consumers":
		return kind{keys: "to for", fire: (*firing).application}
	case "command":
		return kind{keys: "target partition for run repair", target: leader, lasts: 3 * s, brokers: true, fire: (*firing).command}
	case mix:
		return kind{keys: "for kinds"}
	}
	return kind{}
}

// withDefaults fills in the keys that the fault's kind takes and that were left out.
func (f Fault) withDefaults() Fault {
	k := kindOf(f.Kind)
	f.Target, f.For = cmp.Or(f.Target, k.target), cmp.Or(f.For, k.lasts)
	switch f.Kind {
	case "power-loss":
		f.Percent = cmp.Or(f.Percent, 50)
	case "isolate":
		f.From = cmp.Or(f.From, all)
	case "split":
		f.Shape = cmp.Or(f.Shape, "halves")
	case "packet-loss":
		f.Percent = cmp.Or(f.Percent, 20)
	case "throttle":
		f.Rate = cmp.Or(f.Rate, 50_000)
	case "delay":
		f.Between, f.Latency = cmp.Or(f.Between, "clients"), cmp.Or(f.Latency, 100*time.Millisecond)
	case "drop-ack", "late-request", "inject-error":
		f.Request = cmp.Or(f.Request, "Produce")
		if f.For == 0 || f.Kind == "late-request" {
			f.Count = cmp.Or(f.Count, 1)
		}
		if f.Kind == "inject-error" {
			f.Error = cmp.Or(f.Error, retriableError(f.Request))
		}
	case mix:
		f.Every = cmp.Or(f.Every, time.Second)
	}
	return f
}

// shapesLinks says whether the fault slows traffic between nodes.
func (f Fault) shapesLinks() bool { return f.Kind == "throttle" || f.Between == "nodes" }

// instant says whether the fault leaves something, such as a dead connection or a new leader, that
// clients meet only when they next act. Its firing lasts until the workload has sent again.
func (f Fault) instant() bool {
	switch f.Kind {
	case "cut-clients", "reset-connections", "drop-ack", "late-request", "inject-error", "add-partitions",
		"move-leader", "reassign", "crash-consumer", "crash-producer", "scale-consumers":
		return true
	}
	return false
}
