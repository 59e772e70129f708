package audit

import (
	"cmp"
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
	client := m.client.Name()
	if !m.client.Driven() {
		// The checker knows that the built-in client's group starts with no offsets. A service's group has some.
		client = "service"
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
			},
			consumer: {
				"client": client, "commit": m.commit, "processing": cmp.Or(m.Processing, inline),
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
	if m.flushes {
		h.Settings[topic][flushMessages] = "1"
	}
	if m.AddPartitions {
		h.Faults = []history.Fault{{Kind: addPartitions}}
		h.FaultKinds = map[string]history.FaultKind{addPartitions: {Traits: []history.Trait{history.AddsPartitions}}}
	}
	return h
}

// risks lists the anomalies that the claim forbids and the settings leave open.
func (m *model) risks(c history.Claim) []string { return openAnomalies(m.header(c)) }

func openAnomalies(h history.Header) (anomalies []string) {
	for _, r := range checker.Risks(h) {
		anomalies = append(anomalies, r.Anomaly)
	}
	return anomalies
}

// unverified says why a job cannot pass, beyond what the checker will find in its history's settings.
func (a *Audit) unverified(job *run.Job) (reasons []string) {
	for _, s := range a.Report.Unmodelled {
		if s.Matters {
			reasons = append(reasons,
				fmt.Sprintf("%s cannot be modelled: %s (--ignore %[1]s goes on without it)", s.Name, s.Why))
		}
	}
	// The job's clients may be imitations, which lack some of the library's risks.
	asRun := a.model.header(a.Claim)
	maps.Copy(asRun.Settings, job.Scenario.Workload.Header(topic).Settings)
	visible := openAnomalies(asRun)
	hidden := slices.DeleteFunc(a.model.risks(a.Claim), func(anomaly string) bool {
		return slices.Contains(visible, anomaly)
	})
	if len(hidden) > 0 {
		reasons = append(reasons, fmt.Sprintf("with %s these settings leave %s open, which this run cannot show",
			a.model.client.Name(), strings.Join(hidden, ", ")))
	}
	return reasons
}
