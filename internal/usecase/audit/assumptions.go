package audit

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
)

// Dependence is an assumption on which the answer hangs.
type Dependence struct {
	// Assumed is one of the report's assumptions, and Otherwise what may be true instead.
	Assumed   string `json:"assumed"`
	Otherwise string `json:"otherwise"`
	// Anomalies are those that the claim forbids and that would then be left open.
	Anomalies []string `json:"anomalies"`
}

// assumption is something that the user has not said. Its text names the flag that says it.
type assumption struct {
	text, otherwise string
	// open returns what would be left open otherwise. It returns false if that cannot be.
	open func() (anomalies []string, possible bool)
}

// weigh returns the assumptions in words, and those without which the settings would be safe if they are not, or
// unsafe if they are.
func (a *Audit) weigh(assumptions []assumption) (texts []string, decisive []Dependence) {
	decisive = []Dependence{}
	safe := len(a.models.risks(a.Claim)) == 0
	for _, s := range assumptions {
		if slices.Contains(texts, s.text) { // Another pair has it too.
			continue
		}
		texts = append(texts, s.text)
		if s.open == nil {
			continue
		}
		if open, possible := s.open(); possible && safe != (len(open) == 0) {
			decisive = append(decisive, Dependence{s.text, s.otherwise, append([]string{}, open...)})
		}
	}
	return texts, decisive
}

// olderJava is the last version whose producer is neither idempotent nor acks=all by default.
const olderJava drivers.Client = "java@2.8.2"

func (a *Audit) assumptions(unmodelled []Setting) (all []assumption) {
	for _, m := range a.models {
		all = slices.Concat(all, a.assumptionsOfFlags(m), a.assumptionsOfCode(m))
	}
	return slices.Concat(all, a.assumptionsOfIgnore(unmodelled),
		[]assumption{{text: "time-outs are shortened, so that a run takes seconds"}})
}

// assumptionsOfFlags lists those of one pair that a flag can correct.
func (a *Audit) assumptionsOfFlags(m *model) (all []assumption) {
	assume := func(unsaid bool, text, otherwise string, change func(*inputs)) {
		if unsaid {
			all = append(all, assumption{text, otherwise, func() ([]string, bool) {
				other, err := a.models.with(change)
				if err != nil {
					return nil, false
				}
				return other.risks(a.Claim), true
			}})
		}
	}
	for _, role := range []string{producer, consumer} {
		r := m.readerOf(role)
		library := fmt.Sprintf("the library is %s (--client)", r.client)
		if m.ownLibraries {
			library = fmt.Sprintf("the library of %s is %s (--%s LIBRARY=FILE)", (*m.fileOf(role)).path, r.client, role)
		}
		assume(!r.versionGiven && r.client.Name() == olderJava.Name(), library, "before 3.0", func(in *inputs) {
			for _, other := range []string{producer, consumer} {
				if !m.ownLibraries || in.label(other) == m.label(role) {
					*in.readerOf(other) = newReader(olderJava, in.readerOf(other).evidence)
				}
			}
		})
		if !r.named && r.client.Name() != olderJava.Name() {
			all = append(all, assumption{text: library})
		}
	}
	assume(a.Replicas == 0 && m.topic.value(replicas) == "", "the topic has 3 replicas (--replicas)",
		"with one", func(in *inputs) { in.Replicas = 1 })
	assume(a.MinISR == 0 && m.topic.value(minISR) == "",
		"min.insync.replicas is Kafka's default of 1 (--topic or --min-insync-replicas)",
		"with 2", func(in *inputs) { in.MinISR = 2 })
	assume(m.topic.value(unclean) == "", "there is no unclean election, as is Kafka's default (--topic)",
		"with one", func(in *inputs) { in.topic, _ = in.topic.with(unclean, "true") })
	assume(!a.AddPartitions,
		fmt.Sprintf("the topic keeps its %d partitions, and the group has offsets in all (--add-partitions)",
			m.partitions),
		"if it grows", func(in *inputs) { in.AddPartitions = true })
	assume(!a.Keyless, "records have their entity as their key (--keyless)",
		"if not", func(in *inputs) { in.Keyless = true })
	assume(a.Processing == "" && m.processing == inline, "records are processed inside the poll loop (--processing)",
		"in a pool", func(in *inputs) { in.Processing = pool })
	assume(a.Commit == "" && m.commit == afterProcessing, "the service commits after processing (--commit)",
		"if before", func(in *inputs) { in.Commit = beforeProcessing })
	assume(!a.Deduplicate, "it does not drop duplicates (--deduplicate)",
		"if it does", func(in *inputs) { in.Deduplicate = true })
	failure := m.consumer.framework.Failure
	assume(a.OnFailure == "" && failure.Value == "", "it does not skip a record that keeps failing (--on-failure)",
		"if it does", func(in *inputs) { in.OnFailure = skip })
	assume(a.OnFailure == "" && failure.Value == skip && !m.skips,
		"no record keeps failing, or your code replaces this default: "+failure.Text+" (--on-failure)",
		"if not", func(in *inputs) { in.OnFailure = skip })
	return all
}

// assumptionsOfCode lists those that no flag can correct.
func (a *Audit) assumptionsOfCode(m *model) (all []assumption) {
	assume := func(applies bool, text string, forbidden bool, anomaly string) {
		s := assumption{text: text, otherwise: "if not"}
		if forbidden {
			s.open = func() ([]string, bool) { return []string{anomaly}, true }
		}
		if applies {
			all = append(all, s)
		}
	}
	send := m.producer.framework.Send
	const checksSends = "a send that fails is not taken for a success"
	forbidsLoss := a.Claim.Delivery != history.AtMostOnce
	assume(send.Value == "", checksSends, forbidsLoss, "lost-write")
	assume(send.Value == framework.NotAwaited && !m.forgetsSends,
		checksSends+", which is up to your code: "+send.Text, forbidsLoss, "lost-write")
	assume(m.commit == transactional,
		"all that the service does is to send in its transaction, and its readers are read_committed",
		a.Claim.Delivery != history.AtLeastOnce, "redelivery")
	for _, text := range m.removalAssumptions() {
		assume(true, text, forbidsLoss, "lost-delivery")
	}
	return all
}

// assumptionsOfIgnore lists the properties that would keep the claim from passing, but for --ignore.
func (a *Audit) assumptionsOfIgnore(unmodelled []Setting) (all []assumption) {
	for _, s := range unmodelled {
		if s.impact.mayBreak(a.Claim) && !s.Matters {
			all = append(all, assumption{text: s.Name + " does not matter (--ignore)"})
		}
	}
	return all
}
