package audit

import (
	"iter"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Change is one thing to do.
type Change struct {
	// Role is producer, consumer or topic for a property, or else service.
	Role string `json:"role"`
	File string `json:"file,omitempty"`
	// Name and Value are a property as the file would have it. An empty Value takes the property out.
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	Text  string `json:"text"`
	// apply makes a change to the service. It is nil for a property.
	apply func(*Service)
}

// candidates lists every change that may help, the preferred ones first.
func (m *model) candidates() (all []Change) {
	set := func(helps bool, role, name, value string) {
		if helps {
			all = append(all, Change{Role: role, Name: name, Value: value})
		}
	}
	do := func(helps bool, text string, apply func(*Service)) {
		if helps {
			all = append(all, Change{Role: "service", Text: text, apply: apply})
		}
	}
	ignoresKeys := m.partitioner == "round-robin" || m.partitioner == "sticky"
	javaDialect := dialect(m.library.Validation.PropertyNames) == javaNames
	set(m.acks != "all", producer, acks, "all")
	set(!m.idempotent, producer, idempotence, "true")
	set(m.inFlight > 5, producer, inFlight, "5")
	set(m.inFlight > 1 && !m.idempotent, producer, inFlight, "1")
	set(m.retries == 0, producer, retries, "2147483647")
	set(m.retries > 0 && m.library.Producer.Lacks(drivers.Idempotence), producer, retries, "0")
	set(ignoresKeys && m.producer.value(partitionerClass) != "", producer, partitionerClass, "")
	set(ignoresKeys && m.producer.value(ignoreKeys) != "", producer, ignoreKeys, "false")
	set(ignoresKeys && !javaDialect, producer, partitioner, "murmur2_random")
	set(m.commit == auto, consumer, autoCommit, "false")
	set(m.reset == "latest" && m.AddPartitions, consumer, offsetReset, "earliest")
	set(m.transactions, consumer, isolation, "read_committed")
	set(m.replicas < 3, topic, replicas, "3")
	set(m.minISR < 2, topic, minISR, "2")
	set(m.unclean, topic, unclean, "false")
	do(m.commit == beforeProcessing, "commit after processing", func(s *Service) { s.Commit = afterProcessing })
	do(m.commit != beforeProcessing, "commit before processing", func(s *Service) { s.Commit = beforeProcessing })
	do(!m.Deduplicate, "drop a record whose id has been seen", func(s *Service) { s.Deduplicate = true })
	do(m.Processing == pool, "choose a record's worker by its key", func(s *Service) { s.Processing = keyedPool })
	do(m.Processing != "", "process in the thread that polls", func(s *Service) { s.Processing = inline })
	do(m.Keyless, "give each record its entity as the Kafka key", func(s *Service) { s.Keyless = false })
	do(m.AddPartitions, "do not add partitions under load", func(s *Service) { s.AddPartitions = false })
	set(m.partitions > 1, topic, partitions, "1")
	return all
}

// with returns the inputs after some changes, and those changes as their files would spell them.
func (in inputs) with(changes []Change) (inputs, []Change) {
	var spelled []Change
	for _, c := range changes {
		if c.Name == replicas {
			in.Replicas = 0 // The flag would override the file.
		}
		switch c.Role {
		case producer:
			in.producer, c = in.producer.with(c)
		case consumer:
			in.consumer, c = in.consumer.with(c)
		case topic:
			in.topic, c = in.topic.with(c)
		default:
			c.apply(&in.Service)
		}
		spelled = append(spelled, c)
	}
	return in, spelled
}

// with returns a copy of the file with one property changed, and the change as the file would spell it.
func (f file) with(c Change) (*file, Change) {
	name := c.Name
	for _, line := range f.set(c.Name, c.Value) {
		name = line.Name
	}
	f.known = maps.Clone(f.known)
	f.known[c.Name] = properties.Property{Name: name, Value: c.Value, File: f.path}
	text := name + "=" + c.Value
	if c.Value == "" {
		text = "take out " + name
	}
	return &f, Change{Role: c.Role, File: f.path, Name: name, Value: c.Value, Text: text}
}

// smallestChange returns the fewest changes that leave no risk, and the model after them. It returns nil if there is
// no risk, or no such change.
func (m *model) smallestChange(claim history.Claim) ([]Change, *model) {
	if len(m.risks(claim)) == 0 {
		return nil, nil
	}
	candidates := m.candidates()
	for size := 1; size <= len(candidates); size++ {
		for chosen := range combinations(candidates, size) {
			in, spelled := m.with(chosen)
			if changed, err := in.resolve(); err == nil && len(changed.risks(claim)) == 0 {
				return spelled, changed
			}
		}
	}
	return nil, nil
}

// combinations yields each way to choose so many changes, those with the earliest first.
func combinations(from []Change, size int) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		if size == 0 {
			yield(nil)
			return
		}
		for i := range from {
			for rest := range combinations(from[i+1:], size-1) {
				if !yield(slices.Concat(from[i:i+1], rest)) {
					return
				}
			}
		}
	}
}
