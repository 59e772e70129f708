package audit

import (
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
	habit func(*Habits)
}

// changes lists all that may help, what is to be preferred first.
func (m *model) changes() (all []Change) {
	set := func(helps bool, role, name, value string) {
		if helps {
			all = append(all, Change{Role: role, Name: name, Value: value})
		}
	}
	do := func(helps bool, text string, habit func(*Habits)) {
		if helps {
			all = append(all, Change{Role: "service", Text: text, habit: habit})
		}
	}
	unkeyed := m.partitioner == "round-robin" || m.partitioner == "sticky"
	set(m.acks != "all", producer, acks, "all")
	set(!m.idempotent, producer, idempotence, "true")
	set(m.inFlight > 5, producer, inFlight, "5")
	set(m.inFlight > 1 && !m.idempotent, producer, inFlight, "1")
	set(m.retries == 0, producer, retries, "2147483647")
	set(m.retries > 0 && !m.idempotent && m.client.Name() == drivers.KafkaGo, producer, retries, "0")
	set(unkeyed && m.producer.set["partitioner.class"].Value != "", producer, "partitioner.class", "")
	set(unkeyed && m.producer.set["partitioner.ignore.keys"].Value != "", producer, "partitioner.ignore.keys", "false")
	set(unkeyed && m.client.Name() != drivers.Java, producer, "partitioner", "murmur2_random")
	set(m.commit == auto, consumer, autoCommit, "false")
	set(m.reset == "latest" && m.AddPartitions, consumer, offsetReset, "earliest")
	set(m.transactions, consumer, isolation, "read_committed")
	set(m.replicas < 3, topic, replicas, "3")
	set(m.minISR < 2, topic, minISR, "2")
	set(m.unclean, topic, unclean, "false")
	do(m.commit == beforeProcessing, "commit after processing", func(h *Habits) { h.Commit = afterProcessing })
	do(m.commit != beforeProcessing, "commit before processing", func(h *Habits) { h.Commit = beforeProcessing })
	do(!m.Deduplicate, "drop a record whose id has been seen", func(h *Habits) { h.Deduplicate = true })
	do(m.Processing == "pool", "choose a record's worker by its key", func(h *Habits) { h.Processing = "keyed-pool" })
	do(m.Processing != "", "process in the thread that polls", func(h *Habits) { h.Processing = "inline" })
	do(m.Keyless, "give each record its entity as the Kafka key", func(h *Habits) { h.Keyless = false })
	do(m.AddPartitions, "do not add partitions under load", func(h *Habits) { h.AddPartitions = false })
	set(m.partitions > 1, topic, partitions, "1")
	return all
}

// with returns the setup after some changes, which it gives their files' own spelling.
func (s setup) with(changes []Change) setup {
	for i, c := range changes {
		if c.habit != nil {
			c.habit(&s.Habits)
			continue
		}
		at := map[string]**file{producer: &s.producer, consumer: &s.consumer, topic: &s.topic}[c.Role]
		f := **at
		name := f.set[c.Name].Name
		if name == "" {
			if name = c.Name; f.spring {
				name = "spring.kafka." + c.Role + ".properties." + name
			}
		}
		*at, f.set = &f, maps.Clone(f.set)
		f.set[c.Name] = properties.Property{Name: name, Value: c.Value, File: f.path}
		if changes[i].File, changes[i].Name, changes[i].Text = f.path, name, name+"="+c.Value; c.Value == "" {
			changes[i].Text = "take out " + name
		}
		if c.Name == replicas {
			s.Replicas = 0
		}
	}
	return s
}

// smallestChange returns the fewest changes that leave no risk, and their result, or nil.
func (m *model) smallestChange(claim history.Claim) ([]Change, *model) {
	var search func(chosen, rest []Change, more int) ([]Change, *model)
	search = func(chosen, rest []Change, more int) ([]Change, *model) {
		if more == 0 {
			chosen = slices.Clone(chosen)
			if changed, err := m.with(chosen).resolve(); err == nil && len(changed.risks(claim)) == 0 {
				return chosen, changed
			}
			return nil, nil
		}
		for i, c := range rest {
			if found, changed := search(append(chosen, c), rest[i+1:], more-1); changed != nil {
				return found, changed
			}
		}
		return nil, nil
	}
	all := m.changes()
	for size := 1; size <= len(all) && len(m.risks(claim)) > 0; size++ {
		if found, changed := search(nil, all, size); changed != nil {
			return found, changed
		}
	}
	return nil, nil
}
