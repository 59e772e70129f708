package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// header states the model as a run with the real library would, which is how the checker's rules read it.
func (m *model) header(c history.Claim) history.Header {
	client := m.client.Name()
	if !m.client.Driven() {
		client = drivers.FranzGo // a service has run before, which the built-in client's group has not
	}
	h := history.Header{Claim: c, Settings: map[string]map[string]string{
		producer: {
			acks: m.acks, idempotence: strconv.FormatBool(m.idempotent), retries: strconv.Itoa(m.retries),
			inFlight: strconv.Itoa(m.inFlight), "partitioner": m.partitioner, "on-add-partitions": "continue",
		},
		consumer: {
			"client": client, "commit": m.commit, "processing": cmp.Or(m.Processing, "inline"),
			"deduplicate": strconv.FormatBool(m.Deduplicate), offsetReset: m.reset, isolation: m.isolation,
		},
		topic: {
			"partitions": strconv.Itoa(m.partitions), "replicas": strconv.Itoa(m.replicas),
			minISR: strconv.Itoa(m.minISR), unclean: strconv.FormatBool(m.unclean),
		},
	}}
	if m.Keyless {
		h.Settings[producer]["record-key"] = "none"
	}
	if m.transactions {
		h.Settings[producer]["transactional.id"] = "set"
	}
	if m.flushes {
		h.Settings[topic]["flush.messages"] = "1"
	}
	if m.AddPartitions {
		h.Faults = []history.Fault{{Kind: "add-partitions"}}
	}
	return h
}

// risks lists the anomalies that the claim forbids and the settings leave open.
func (m *model) risks(c history.Claim) []string { return kindsOf(checker.Risks(m.header(c))) }

func kindsOf(risks []checker.Risk) (kinds []string) {
	for _, r := range risks {
		kinds = append(kinds, r.Anomaly)
	}
	return kinds
}

// doubts says why a job cannot pass, beyond what the checker will find in its history's settings.
func (a *Audit) doubts(job *run.Job) (doubts []string) {
	for _, s := range a.Report.Unmodelled {
		if s.Matters {
			doubts = append(doubts, fmt.Sprintf("%s cannot be modelled: %s (--ignore %[1]s goes on without it)", s.Name, s.Why))
		}
	}
	imitation := a.model.header(a.Claim)
	_, clients := job.Scenario.Workload.Describe(topic)
	imitation.Settings[producer], imitation.Settings[consumer] = clients[producer], clients[consumer]
	known := kindsOf(checker.Risks(imitation))
	if more := slices.DeleteFunc(a.model.risks(a.Claim), func(kind string) bool { return slices.Contains(known, kind) }); len(more) > 0 {
		doubts = append(doubts, fmt.Sprintf("with %s these settings leave %s open, which this run cannot show",
			a.model.client.Name(), strings.Join(more, ", ")))
	}
	return doubts
}
