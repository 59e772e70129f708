package audit

import (
	"cmp"
	"fmt"
	"slices"
)

// model holds the settings that the library would end up with, given the inputs.
type model struct {
	inputs
	// files says what became of each file's properties.
	files []*values
	// rules describes the implicit rules that applied.
	rules []string

	acks, partitioner        string
	idempotent, transactions bool
	retries, inFlight        int
	producerConfig           map[string]any

	commit, reset, isolation string
	// commitsEarly says that the library's auto-commit may come before processing.
	commitsEarly   bool
	static         bool
	consumerConfig map[string]any

	conduct

	replicas, minISR, partitions int
	unclean, flushes             bool
	removal
}

// resolve returns an error for a value that is invalid, or with which the library would not start.
func (in inputs) resolve() (*model, error) {
	m := &model{inputs: in, rules: in.fileRules()}
	for _, shown := range []evidence{in.ofProducer.evidence, in.ofConsumer.evidence} {
		if shown.text != "" {
			m.rule("%s", shown.text)
		}
	}
	p, errProducer := m.start(in.producer)
	c, errConsumer := m.start(in.consumer)
	if err := cmp.Or(errProducer, errConsumer); err != nil {
		return nil, err
	}
	t := newValues(in.topic)
	m.producer, m.consumer, m.files = p.file, c.file, []*values{p.values, c.values, t}
	m.readProducer(p)
	m.readConsumer(c)
	m.readTopic(t)
	return m, cmp.Or(p.err, c.err, t.err, m.readService())
}

// rule notes one that has applied, in one role or both.
func (m *model) rule(format string, args ...any) {
	if rule := fmt.Sprintf(format, args...); !slices.Contains(m.rules, rule) {
		m.rules = append(m.rules, rule)
	}
}
