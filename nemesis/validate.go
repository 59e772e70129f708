package nemesis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// maxFirings bounds a plan. Each firing takes memory in the plan, the history's names and the result.
const maxFirings = 100_000

// Setup is the rest of the scenario, as far as faults depend on it.
type Setup struct {
	Cluster  clusters.Spec
	Topic    clusters.Topic
	Duration time.Duration
	Workload Preconditions
}

// replicas is the topic's replication factor, with its default filled in.
func (s Setup) replicas() int { return s.Topic.On(s.Cluster).Replicas }

// minISR is the topic's min.insync.replicas, likewise.
func (s Setup) minISR() int {
	n, _ := strconv.Atoi(s.Topic.On(s.Cluster).Config["min.insync.replicas"]) // Topic.Validate has checked it
	return n
}

// Validate reports the first fault that no cluster could do, as a keyerr.Error with a key such as "2.at".
func Validate(faults []Fault, s Setup) error {
	var firings int64
	for i, f := range faults {
		atFirstFiring := s
		atFirstFiring.Topic.Partitions = partitionsBefore(faults, i, s)
		if err := f.validate(atFirstFiring); err != nil {
			return keyerr.Under(strconv.Itoa(i), err)
		}
		firings += f.withDefaults().timesDue(s.Duration)
		if firings > maxFirings {
			return keyerr.Errorf(fmt.Sprintf("%d.kind", i),
				"with this fault, about %d firings fall due in %v, and the limit is %d; "+
					"raise every, or shorten duration", firings, s.Duration, maxFirings)
		}
	}
	return nil
}

// MostPartitions returns how many partitions the topic has after all the faults.
func MostPartitions(faults []Fault, t clusters.Topic) int {
	most := t.Partitions
	for _, f := range faults {
		most = max(most, f.kind().partitions)
	}
	return most
}

// partitionsBefore returns how many partitions the topic has when a fault first fires.
func partitionsBefore(faults []Fault, index int, s Setup) int {
	start := faults[index].nominalStart(s.Duration)
	var earlier []Fault
	for i, f := range faults {
		if other := f.nominalStart(s.Duration); other < start || other == start && i < index {
			earlier = append(earlier, f)
		}
	}
	return MostPartitions(earlier, s.Topic)
}

func (f Fault) validate(s Setup) error {
	if err := cmp.Or(f.validateKeys(), f.validateTime(s)); err != nil {
		return err
	}
	f = f.withDefaults()
	if partitions := s.Topic.Partitions; f.Partition != nil && *f.Partition >= partitions {
		return keyerr.Errorf("partition", "the topic has no partition %d by then; write 0 to %d",
			*f.Partition, partitions-1)
	}
	if err := f.validateTarget(s); err != nil {
		return err
	}
	k := f.kind()
	if k.precondition != nil {
		if err := k.precondition(s.Workload); err != nil {
			return keyerr.Errorf("kind", "%s does not apply, because %w", f.Kind, err)
		}
	}
	if k.validate != nil {
		return k.validate(f, s)
	}
	return nil
}

// validateKeys refuses keys that the kind does not take. The loader has done so for a scenario, but not for a
// stored plan.
func (f Fault) validateKeys() error {
	if f.Kind == "" || f.kind().name != f.Kind {
		return keyerr.Errorf("kind", "%q is not a kind of fault", f.Kind)
	}
	taken := keysOf(f.action())
	for _, key := range []struct {
		name  string
		given bool
	}{
		{"target", f.Target != ""},
		{"for", f.For != 0},
		{"partition", f.Partition != nil},
		{f.foreignKey, f.foreignKey != ""},
	} {
		if key.given && !slices.Contains(taken, key.name) {
			return keyerr.Errorf(key.name, "it means nothing to %s, which takes %s; leave it out",
				f.Kind, strings.Join(taken, ", "))
		}
	}
	return nil
}

func (f Fault) validateTime(s Setup) error {
	switch {
	case f.At == nil:
		return nil
	case *f.At < 0:
		return keyerr.Errorf("at", "it counts from the start of the load, so it cannot be negative")
	case *f.At >= s.Duration:
		return keyerr.Errorf("at", "%v is not before the end of the load, at %v; fire it earlier, or raise duration",
			*f.At, s.Duration)
	}
	return nil
}

// unknownName refuses a name, and suggests the nearest valid one.
func unknownName(given, what string, valid []string) error {
	best, _ := spelling.Nearest(given, valid)
	return fmt.Errorf("%s is not a %s; did you mean %q? The choices are %s",
		spelling.Quote(given), what, best, strings.Join(valid, ", "))
}
