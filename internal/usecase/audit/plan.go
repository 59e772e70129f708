package audit

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/scenarios"
)

const (
	addPartitions = "add-partitions"
	crashConsumer = "crash-consumer"
	sinkOutage    = "sink-outage"
	poison        = "poison"
	abortPercent  = 20
	// rate is that of all producers together.
	rate = 2000
	// keysOfSeveral are so many that producers which take turns on a key still keep several requests in flight.
	keysOfSeveral = 512
)

// keys is a mapping of a scenario file.
type keys = map[string]any

// schedule is a list of faults, and the time by which they are over.
type schedule struct {
	faults []keys
	end    time.Duration
}

// add takes times in seconds. A length of 0 leaves it to the fault's default.
func (s *schedule) add(kind string, at, length float64, more keys) {
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	fault := keys{"kind": kind, "at": seconds(at).String()}
	if length > 0 {
		fault["for"] = seconds(length).String()
	}
	maps.Copy(fault, more)
	s.faults = append(s.faults, fault)
	s.end = max(s.end, seconds(at+max(length, 1)))
}

// after returns the schedule without the faults that a change has done away with.
func (s schedule) after(changed setup) schedule {
	consumers := changed.each(consumer)
	s.faults = slices.DeleteFunc(slices.Clone(s.faults), func(f keys) bool {
		m := consumers[0]
		for i, other := range consumers {
			if f["group"] == groupName(i) {
				m = other
			}
		}
		gone := map[any]bool{addPartitions: !m.AddPartitions, sinkOutage: m.commit == transactional, poison: !m.skips}
		return gone[f["kind"]]
	})
	return s
}

// groupName names the group of a consumer's file, where it needs a name.
func groupName(index int) string { return numbered("service", index) }

func numbered(name string, index int) string {
	if index == 0 {
		return name
	}
	return name + strconv.Itoa(index+1)
}

// faults returns those that could break any guarantee of these settings, so that the run also shows which others hold.
func (d setup) faults(host clusters.Host) schedule {
	var s schedule
	// The brokers' faults are for the weakest producer that waits for an answer.
	m := slices.MinFunc(d, func(a, b *model) int {
		weakestFirst := []string{"1", "all", "0"}
		return slices.Index(weakestFirst, a.acks) - slices.Index(weakestFirst, b.acks)
	})
	if m.acks != "0" { // Otherwise there are no responses to delay or drop.
		s.add("delay", 0, 4, keys{"request": "Produce", "latency": "100ms"})
		for _, at := range []float64{0.5, 1.5, 2.5} {
			s.add("inject-error", at, 0, nil)
			s.add("drop-ack", at+0.5, 0, nil)
		}
	}
	consumers := d.each(consumer)
	groups := make([]keys, len(consumers))
	for i, c := range consumers {
		if len(consumers) > 1 {
			groups[i] = keys{"group": groupName(i)}
		}
		c.addConsumerFaults(&s, groups[i])
	}
	if m.AddPartitions {
		s.add(addPartitions, 5.5, 0, keys{"to": 2 * m.partitions})
	}
	if host.Has(clusters.Replication, clusters.Network, clusters.Disks) {
		m.addReplicationFaults(&s)
	} else {
		s.add("kill", 6, 2, nil)
	}
	if outage := m.outage().Seconds(); outage > 0 { // Both members die, since one would take over from the other.
		at := s.end.Seconds()
		for _, group := range groups {
			s.add(crashConsumer, at, outage, group)
			s.add(crashConsumer, at, outage, group)
		}
	}
	return s
}

// addConsumerFaults takes the key that aims a fault at the consumer's group, or nil if there is no other.
func (m *model) addConsumerFaults(s *schedule, group keys) {
	s.add(crashConsumer, 0.5, 0, group)
	s.add(crashConsumer, 5, 0, group)
	switch {
	case m.commit == transactional:
		s.add("freeze-consumer", 1.5, 0, group) // A member that wakes must not commit what its successor has done.
		if m.skips {                            // It has no sink that could fail.
			s.add(poison, 4, 4, nil)
		}
	case m.skips:
		s.add(sinkOutage, 4, 0.5, group)
	}
}

// addReplicationFaults fails several brokers at once only where a setting makes that dangerous.
func (m *model) addReplicationFaults(s *schedule) {
	switch {
	case m.replicas == 1:
		s.add("power-loss", 7, 1, nil)
	case m.minISR < 2 && !m.unclean && m.acks == "all": // The leader is left alone in sync, and loses power.
		s.add("isolate", 7, 10, keys{"from": "brokers"})
		s.add("power-loss", 15, 3, nil)
	default: // The leader gets ahead of its followers, and dies.
		s.add("isolate", 7, 3, keys{"from": "brokers"})
		s.add("kill", 8, 4, nil)
	}
	if m.unclean && m.replicas > 1 { // A replica falls behind, and is then the only one up.
		s.add("kill", 18, 7, keys{"target": m.replicas})
		for broker := 1; broker < m.replicas; broker++ {
			s.add("kill", 24, 10, keys{"target": broker})
		}
	}
}

// scenario returns the set-up under a schedule.
func (d setup) scenario(claim history.Claim, s schedule, with casting) (*scenarios.Scenario, error) {
	text, err := yaml.Marshal(keys{
		"name":      "audit",
		"claim":     keys{"delivery": claim.Delivery, "order": claim.Order},
		"duration":  s.end.String(),
		"cluster":   keys{"brokers": max(d[0].replicas, 3)},
		"topic":     d[0].topicKeys(),
		"producers": d.producerEntries(with),
		"consumers": d.groups(with),
		"faults":    s.faults,
	})
	if err != nil {
		return nil, err
	}
	parsed, err := scenarios.Parse("the audit's scenario", text, scenarios.Options{})
	if err != nil {
		return nil, err
	}
	supported := func(s *scenarios.Scenario) { s.Workload = s.Workload.Supported() }
	return parsed.Edit(supported, "What `ordeal audit` made of a service's properties.")
}

func (m *model) topicKeys() keys {
	config := keys{minISR: strconv.Itoa(m.minISR), unclean: strconv.FormatBool(m.unclean)}
	if m.flushes {
		config[flushMessages] = "1"
	}
	for name, value := range m.removalConfig {
		config[name] = value
	}
	return keys{"partitions": m.partitions, "replicas": m.replicas, "config": config}
}

func (d setup) producerEntries(with casting) (entries []keys) {
	producers := d.each(producer)
	for _, m := range producers {
		entry := m.producerKeys(with(m, producer))
		if len(producers) > 1 {
			maps.Copy(entry, keys{"count": 1, "rate": rate / len(producers), "keys": keysOfSeveral})
		}
		entries = append(entries, entry)
	}
	return entries
}

func (m *model) producerKeys(client drivers.Client) keys {
	producers := keys{"client": client, "rate": rate, "partitioner": m.partitioner, "config": m.producerConfig}
	if m.Keyless {
		producers["record-key"] = "none"
	}
	if m.transactions {
		producers["transactions"] = keys{"abort-percent": abortPercent}
	}
	return producers
}

// groups returns a group for each consumer's file. What a transactional one does counts only once it is committed, so
// a second group, which no fault is aimed at, reads its output.
func (d setup) groups(with casting) (groups []keys) {
	consumers := d.each(consumer)
	for i, m := range consumers {
		service := m.consumerKeys(with(m, consumer))
		groups = append(groups, service)
		if len(consumers) > 1 {
			service["name"] = groupName(i)
		}
		if m.commit != transactional {
			continue
		}
		output := numbered("output", i)
		maps.Copy(service, keys{"name": groupName(i), "output": output, "abort-percent": abortPercent})
		delete(service, "deduplicate") // Only a sink can, and the run is the stricter for it.
		groups = append(groups, keys{
			"name": numbered("reader", i), "input": output, "commit": inSink, "sink": "ledger", "spared": true,
			"config": keys{isolation: "read_committed"},
		})
	}
	return groups
}

func (m *model) consumerKeys(client drivers.Client) keys {
	config := maps.Clone(m.consumerConfig)
	group := keys{
		"client": client, "commit": m.commit, "processing": m.processing, "deduplicate": m.Deduplicate,
		"config": config,
	}
	imitating := !client.Driven()
	if imitating && m.commitsEarly {
		group["commit"] = beforeProcessing
	}
	if imitating && !m.AddPartitions { // A group that has offsets never resets.
		config[offsetReset] = "earliest"
	}
	if !imitating {
		group["stored-offsets"] = true
	}
	if m.static {
		group["membership"] = "static"
	}
	if m.skips {
		group["on-failure"] = skip
	}
	if m.processing != inline {
		group["work"] = "2ms"
	}
	return group
}
