package audit

import (
	"cmp"
	"maps"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/scenarios"
)

type keys = map[string]any

// schedule is a list of faults, and the time by which they are over.
type schedule struct {
	faults []keys
	end    time.Duration
}

func (s *schedule) add(kind string, at, lasts float64, more keys) {
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	if more["kind"], more["at"] = kind, seconds(at).String(); lasts > 0 {
		more["for"] = seconds(lasts).String()
	}
	s.faults, s.end = append(s.faults, more), max(s.end, seconds(at+max(lasts, 1)))
}

// faults returns those that could break any guarantee of these settings, so that the run also shows
// which others hold. Faults of several brokers at once come only where a setting invites them.
func (m *model) faults(host clusters.Host) *schedule {
	s := &schedule{}
	if m.acks != "0" { // else there are no answers to meddle with
		s.add("delay", 0, 4, keys{"request": "Produce", "latency": "100ms"})
		for _, at := range []float64{0.5, 1.5, 2.5} {
			s.add("inject-error", at, 0, keys{})
			s.add("drop-ack", at+0.5, 0, keys{})
		}
	}
	s.add("crash-consumer", 0.5, 0, keys{})
	s.add("crash-consumer", 5, 0, keys{})
	if m.AddPartitions {
		s.add("add-partitions", 5.5, 0, keys{"to": 2 * m.partitions})
	}
	switch {
	case host.Kind != clusters.Docker:
		s.add("kill", 6, 2, keys{})
	case m.replicas == 1:
		s.add("power-loss", 7, 1, keys{})
	case m.minISR < 2 && !m.unclean && m.acks == "all": // the leader is left alone in sync, and loses power
		s.add("isolate", 7, 10, keys{"from": "brokers"})
		s.add("power-loss", 15, 3, keys{})
	default: // the leader gets ahead of its followers, and dies
		s.add("isolate", 7, 3, keys{"from": "brokers"})
		s.add("kill", 8, 4, keys{})
	}
	if host.Kind == clusters.Docker && m.unclean && m.replicas > 1 { // a replica falls behind, and is then the only one up
		s.add("kill", 18, 7, keys{"target": m.replicas})
		for broker := 1; broker < m.replicas; broker++ {
			s.add("kill", 24, 10, keys{"target": broker})
		}
	}
	return s
}

// scenario returns the model under a schedule, with a real library or its imitation.
func (m *model) scenario(claim history.Claim, s *schedule, client drivers.Client) (*scenarios.Scenario, error) {
	producers := keys{"client": client, "rate": 2000, "partitioner": m.partitioner, "config": m.producerConfig}
	group := keys{"client": client, "commit": m.commit, "processing": cmp.Or(m.Processing, "inline"), "deduplicate": m.Deduplicate}
	config := maps.Clone(m.consumerConfig)
	if group["config"] = config; !client.Driven() {
		if m.commitsEarly {
			group["commit"] = beforeProcessing
		}
		if !m.AddPartitions { // a group that has offsets never resets
			config[offsetReset] = "earliest"
		}
	}
	if m.Keyless {
		producers["record-key"] = "none"
	}
	if m.transactions {
		producers["transactions"] = keys{"abort-percent": 20}
	}
	if m.static {
		group["membership"] = "static"
	}
	if group["processing"] != "inline" {
		group["work"] = "2ms"
	}
	topicConfig := keys{minISR: strconv.Itoa(m.minISR), unclean: strconv.FormatBool(m.unclean)}
	if m.flushes {
		topicConfig["flush.messages"] = "1"
	}
	text, err := yaml.Marshal(keys{
		"name": "audit", "claim": keys{"delivery": claim.Delivery, "order": claim.Order}, "duration": s.end.String(),
		"cluster": keys{"brokers": max(m.replicas, 3)}, "topic": keys{"partitions": m.partitions, "replicas": m.replicas, "config": topicConfig},
		"producers": producers, "consumers": group, "faults": s.faults,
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
