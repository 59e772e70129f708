package audit

import (
	"cmp"
	"fmt"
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
}

// resolve returns an error for a value that is invalid, or with which the library would not start.
func (in inputs) resolve() (*model, error) {
	p, c, t := newValues(in.producer), newValues(in.consumer), newValues(in.topic)
	m := &model{inputs: in, files: []*values{p, c, t}}
	m.rules = in.fileRules()
	m.readProducer(p)
	m.readConsumer(c)
	m.readTopic(t)
	return m, cmp.Or(p.err, c.err, t.err, m.readService())
}

func (m *model) rule(format string, args ...any) {
	m.rules = append(m.rules, fmt.Sprintf(format, args...))
}
