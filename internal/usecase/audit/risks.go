package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// header states the model as a run with the real library would, which is how the checker's rules read it.
func (m *model) header(c history.Claim) history.Header {
	client := func(r reader) string {
		if !r.client.Driven() {
			// The checker knows that the built-in client's group starts with no offsets. A service's group has some.
			return "service"
		}
		return r.client.Name()
	}
	h := history.Header{
		Claim: c,
		Scopes: map[string]history.Scope{
			producer: {Role: history.RoleProducer},
			consumer: {Role: history.RoleConsumer},
			topic:    {Role: history.RoleTopic},
		},
		Settings: map[string]map[string]string{
			producer: {
				acks: m.acks, idempotence: strconv.FormatBool(m.idempotent), retries: strconv.Itoa(m.retries),
				inFlight: strconv.Itoa(m.inFlight), partitioner: m.partitioner, "on-add-partitions": "continue",
				"client": client(m.ofProducer),
			},
			consumer: {
				"client": client(m.ofConsumer), "commit": m.commit, "processing": m.processing,
				"deduplicate": strconv.FormatBool(m.Deduplicate), offsetReset: m.reset, isolation: m.isolation,
			},
			topic: {
				"partitions": strconv.Itoa(m.partitions), "replicas": strconv.Itoa(m.replicas),
				minISR: strconv.Itoa(m.minISR), unclean: strconv.FormatBool(m.unclean),
			},
		},
	}
	if m.Keyless {
		h.Settings[producer]["record-key"] = "none"
	}
	if m.transactions {
		h.Settings[producer][transactionalID] = "set"
	}
	if m.skips {
		h.Settings[consumer]["on-failure"] = skip
	}
	if m.flushes {
		h.Settings[topic][flushMessages] = "1"
	}
	maps.Copy(h.Settings[topic], m.removalConfig)
	h.FaultKinds = map[string]history.FaultKind{
		addPartitions: {Traits: []history.Trait{history.AddsPartitions}},
		crashConsumer: {Traits: []history.Trait{history.StopsConsumers}},
	}
	if m.AddPartitions {
		h.Faults = append(h.Faults, history.Fault{Kind: addPartitions})
	}
	if outage := m.outage(); outage > 0 {
		h.Faults = append(h.Faults, history.Fault{Kind: crashConsumer, For: outage})
	}
	return h
}

// risks lists the anomalies that the claim forbids and the settings leave open.
func (m *model) risks(c history.Claim) []string {
	open := openAnomalies(m.header(c))
	for _, r := range m.serviceRisks(c) {
		if !slices.Contains(open, r.anomaly) {
			open = append(open, r.anomaly)
		}
	}
	return open
}

// serviceRisk is one that lies between the service and its clients. No run's settings can state it.
type serviceRisk struct{ anomaly, why string }

func (m *model) serviceRisks(c history.Claim) (open []serviceRisk) {
	if c.Delivery == history.AtMostOnce {
		return nil
	}
	if m.forgetsSends {
		open = append(open, serviceRisk{"lost-write", m.producer.framework.Send.Text})
	}
	if m.commitsOutside {
		open = append(open, serviceRisk{
			"lost-delivery", "auto-commit also commits the offsets of a transaction that is then aborted",
		})
	}
	return open
}

func openAnomalies(h history.Header) (anomalies []string) {
	for _, r := range checker.Risks(h) {
		anomalies = append(anomalies, r.Anomaly)
	}
	return anomalies
}

// hiddenRisks says why a job cannot pass, beyond the risks that the checker will find in its history's settings.
func (d setup) hiddenRisks(c history.Claim, job *run.Job) (reasons []string) {
	// The job's clients may be imitations, which lack some of the library's risks.
	visible := openAnomalies(d.asRun(c, job.Scenario.Workload))
	together := openAnomalies(d.header(c))
	open := gather(d, func(m *model) []string { return slices.Concat(openAnomalies(m.header(c)), together) })
	hidden := slices.DeleteFunc(open, func(anomaly string) bool { return slices.Contains(visible, anomaly) })
	if len(hidden) > 0 {
		names := gather(d, func(m *model) []string {
			return []string{m.ofProducer.client.Name(), m.ofConsumer.client.Name()}
		})
		reasons = append(reasons, fmt.Sprintf("with %s these settings leave %s open, which this run cannot show",
			strings.Join(names, " and "), strings.Join(hidden, ", ")))
	}
	for _, r := range gather(d, func(m *model) []serviceRisk { return m.serviceRisks(c) }) {
		reasons = append(reasons,
			fmt.Sprintf("these settings leave %s open, which this run cannot show: %s", r.anomaly, r.why))
	}
	return reasons
}
