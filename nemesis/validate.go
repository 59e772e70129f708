package nemesis

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/nearest"
)

// maxFirings bounds a plan. Each firing takes memory in the plan, the history's names and the result.
const maxFirings = 100_000

// Setup is the rest of the scenario, as far as faults depend on it.
type Setup struct {
	Cluster  clusters.Spec
	Topic    clusters.Topic
	Duration time.Duration
	// Cannot says why the workload gives a kind of fault, or a role, nothing to hit, or returns "".
	Cannot func(kindOrRole string) string
}

// Validate reports the first fault that no cluster could do. The error begins with the key at
// fault, such as "2.at: ".
func Validate(faults []Fault, s Setup) error {
	firings := int64(0)
	for i, f := range faults {
		if err := cmp.Or(f.checkKeys(), f.checkTime(s), f.withDefaults().check(s, partitionsBefore(faults, i, s))); err != nil {
			return fmt.Errorf("%d.%w", i, err)
		}
		if firings += f.withDefaults().timesDue(s.Duration); firings > maxFirings {
			return fmt.Errorf("%d.kind: with this fault, about %d firings fall due in %v, and the limit is %d; "+
				"raise every, or shorten duration", i, firings, s.Duration, maxFirings)
		}
	}
	return nil
}

// MostPartitions returns how many partitions the topic has after all the faults.
func MostPartitions(faults []Fault, t clusters.Topic) int {
	most := t.Partitions
	for _, f := range faults {
		if f.Kind == "add-partitions" {
			most = max(most, f.To)
		}
	}
	return most
}

// partitionsBefore returns how many partitions the topic has when a fault first fires.
func partitionsBefore(faults []Fault, index int, s Setup) int {
	var earlier []Fault
	for i, f := range faults {
		if cmp.Or(cmp.Compare(f.usualStart(s.Duration), faults[index].usualStart(s.Duration)), i-index) < 0 {
			earlier = append(earlier, f)
		}
	}
	return MostPartitions(earlier, s.Topic)
}

// usualStart is when the fault first fires, leaving out the seed's share.
func (f Fault) usualStart(duration time.Duration) time.Duration {
	switch {
	case f.At != nil:
		return *f.At
	case f.Every > 0:
		return min(f.Every, duration) / 2
	}
	return duration / 3
}

// timesDue is how often the fault falls due, leaving out the seed's share.
func (f Fault) timesDue(duration time.Duration) int64 {
	if f.Every <= 0 {
		return 1
	}
	return int64((duration-f.usualStart(duration)-1)/f.Every) + 1
}

func (f Fault) checkKeys() error {
	k := kindOf(f.Kind)
	if k.keys == "" {
		return fmt.Errorf("kind: %q is not a kind of fault", f.Kind)
	}
	taken := strings.Fields("at every when optional " + k.keys)
	value := reflect.ValueOf(f)
	for i := range value.NumField() {
		key := value.Type().Field(i).Tag.Get("yaml")
		if key != "kind" && !value.Field(i).IsZero() && !slices.Contains(taken, key) {
			return fmt.Errorf("%s: it means nothing to %s, which takes %s; leave it out", key, f.Kind, strings.Join(taken, ", "))
		}
	}
	return nil
}

func (f Fault) checkTime(s Setup) error {
	switch {
	case f.At != nil && *f.At < 0:
		return errors.New("at: it counts from the start of the load, so it cannot be negative")
	case f.At != nil && *f.At >= s.Duration:
		return fmt.Errorf("at: %v is not before the end of the load, at %v; fire it earlier, or raise duration", *f.At, s.Duration)
	case f.Every > 0 && f.Kind == "add-partitions":
		return errors.New("every: a topic reaches a number of partitions only once; list a fault for each step")
	}
	return nil
}

// check is for a fault that has its defaults.
func (f Fault) check(s Setup, partitions int) error {
	if f.Partition != nil && *f.Partition >= partitions {
		return fmt.Errorf("partition: the topic has no partition %d by then; write 0 to %d", *f.Partition, partitions-1)
	}
	if err := f.checkTarget(s); err != nil {
		return err
	}
	if why := s.Cannot(f.Kind); why != "" {
		return fmt.Errorf("kind: %s does not apply, because %s", f.Kind, why)
	}
	topic := s.Topic.On(s.Cluster)
	switch {
	case f.Kind == "add-partitions" && f.To == 0:
		return fmt.Errorf("kind: add-partitions needs `to`, the new number of partitions, such as %d", 2*partitions)
	case f.Kind == "add-partitions" && f.To <= partitions:
		return fmt.Errorf("to: the topic has %d partitions by then, and Kafka can only add; write more than %d", partitions, partitions)
	case f.Kind == "scale-consumers" && f.To > 64:
		return errors.New("to: the limit is 64 members")
	case f.Kind == "move-leader" && topic.Replicas < 2:
		return errors.New("kind: move-leader needs a second replica to move to; raise topic.replicas")
	case f.Kind == "reassign" && topic.Replicas >= s.Cluster.Brokers:
		return fmt.Errorf("kind: reassign needs a broker that holds no replica; raise cluster.brokers above %d", topic.Replicas)
	case f.Kind == "power-loss" && s.Topic.Flushing(s.Cluster) == "sometimes":
		return errors.New("kind: power-loss cannot tell what Kafka has flushed under these flush settings; leave them out, or set flush.messages to 1")
	case f.From == "brokers" && f.Target == all, f.Kind == "split" && f.Shape != "one-way" && s.Cluster.Brokers < 2:
		return errors.New("kind: there is no other broker to be cut from; add brokers, or aim at fewer")
	case f.Between == "nodes" && f.Request != "":
		return errors.New("request: a delay between nodes slows all their traffic; leave it out")
	case f.Kind == "command":
		return f.checkCommand()
	case f.Kind == mix:
		return f.checkMix(s)
	case f.Kafka != "":
		if _, err := clusters.Version(f.Kafka); err != nil {
			return fmt.Errorf("kafka: %w", err)
		}
	case f.Request != "":
		return f.interception().Validate()
	}
	return nil
}

func (f Fault) checkTarget(s Setup) error {
	roles := []string{leader, follower, controller, zooKeeper, groupCoordinator, txnCoordinator, random, minority, majority, all}
	role := f.role()
	if id, err := strconv.Atoi(role); err == nil {
		const firstController = 101
		if (id < 1 || id > s.Cluster.Brokers) && (id < firstController || id >= firstController+s.Cluster.Controllers) {
			return fmt.Errorf("target: there is no node %d; brokers are 1 to %d, and controllers count from %d", id, s.Cluster.Brokers, firstController)
		}
		return nil
	}
	switch {
	case role != "" && !slices.Contains(roles, role):
		return fmt.Errorf("target: %w", unknown(f.Target, "role or node id", roles))
	case role == follower && s.Topic.On(s.Cluster).Replicas < 2:
		return errors.New("target: a partition with one replica has no follower; raise topic.replicas")
	case role == minority && s.Cluster.Brokers < 3:
		return errors.New("target: fewer than 3 brokers have no minority; add brokers")
	case s.Cannot(role) != "":
		return fmt.Errorf("target: there is no %s, because %s", role, s.Cannot(role))
	}
	return nil
}

// role is the target as the roles are spelt.
func (f Fault) role() string { return strings.ToLower(strings.TrimSpace(f.Target)) }

// cannot says why a fault that has its defaults cannot be done on a host, or returns "".
func (f Fault) cannot(h clusters.Host, s Setup) string {
	k, role := kindOf(f.Kind), f.role()
	id, _ := strconv.Atoi(role)
	// With ZooKeeper the controller is a broker.
	notBroker := role == zooKeeper || id > s.Cluster.Brokers || role == controller && !h.ZooKeeper(s.Cluster)
	switch {
	case h.Kind == clusters.External && (k.docker || f.shapesLinks() || slices.Contains([]string{"kill", "move-leader", "add-partitions"}, f.Kind)):
		return f.Kind + " is not done to an external cluster; a `command` fault can do it in your way"
	case h.Kind != clusters.Docker && (k.docker || f.shapesLinks()):
		return f.Kind + " needs real Kafka in Docker"
	case h.Kind != clusters.Docker && notBroker:
		return "the target " + role + " needs real Kafka in Docker"
	case role == zooKeeper && !h.ZooKeeper(s.Cluster):
		return "this cluster has no ZooKeeper"
	case notBroker && (k.brokers || f.Between == "clients"):
		return fmt.Sprintf("%s can only be aimed at brokers, and %s is not one here", f.Kind, role)
	case f.Kafka != "":
		return cannotUpgrade(h, s.Cluster, f.Kafka)
	}
	return ""
}

func cannotUpgrade(h clusters.Host, s clusters.Spec, asked string) string {
	from := h.For(s).Kafka
	to, _ := clusters.Version(asked)
	line := func(version string) string { return version[:max(strings.LastIndexByte(version, '.'), 0)] }
	switch {
	case h.ZooKeeper(s) && !strings.HasPrefix(to, "3."):
		return "a cluster with ZooKeeper cannot be restarted onto Kafka " + to
	case line(to) < line(from):
		return fmt.Sprintf("Kafka %s cannot read the metadata of a cluster that was formatted by %s", to, from)
	}
	return ""
}

func unknown(given, what string, valid []string) error {
	best, _ := nearest.Name(given, valid)
	return fmt.Errorf("%s is not a %s; did you mean %q? The choices are %s", nearest.Quote(given), what, best, strings.Join(valid, ", "))
}
