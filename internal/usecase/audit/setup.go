package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads"
)

// setup holds a model of each producer's file with each consumer's, since what one leaves open can hang on the
// other. All have the same topic.
type setup []*model

// readSetup returns the models of the weakest clients of a request's files.
func (r Request) readSetup() (setup, error) {
	var all []inputs
	for _, p := range r.pairs() {
		in, err := r.read(p)
		if err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	if err := checkChannels(r.Channels, all); err != nil {
		return nil, err
	}
	var d setup
	for _, in := range all {
		in, err := in.withWeakestClients(r)
		if err != nil {
			return nil, err
		}
		m, err := in.resolve()
		if err != nil {
			return nil, err
		}
		d = append(d, m)
	}
	return d, nil
}

// with returns the set-up after a change to the inputs of each model.
func (d setup) with(change func(*inputs)) (changed setup, _ error) {
	for _, m := range d {
		in := m.inputs
		change(&in)
		other, err := in.resolve()
		if err != nil {
			return nil, err
		}
		changed = append(changed, other)
	}
	return changed, nil
}

// each returns one model for each file of a role.
func (d setup) each(role string) (models []*model) {
	for _, m := range d {
		if !slices.ContainsFunc(models, func(other *model) bool { return other.label(role) == m.label(role) }) {
			models = append(models, m)
		}
	}
	return models
}

// gather returns what the models give, each thing once.
func gather[T comparable](d setup, of func(*model) []T) (all []T) {
	for _, m := range d {
		for _, item := range of(m) {
			if !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}

// risks lists the anomalies that the claim forbids, and that a pair or the producers together leave open.
func (d setup) risks(c history.Claim) []string {
	together := openAnomalies(d.header(c))
	return gather(d, func(m *model) []string { return slices.Concat(m.risks(c), together) })
}

// header is that of the first model, with the other producers beside its own.
func (d setup) header(c history.Claim) history.Header {
	h := d[0].header(c)
	producers := d.each(producer)
	if len(producers) == 1 {
		return h
	}
	for i, m := range producers {
		scope := workloads.ProducerScope(i)
		h.Scopes[scope] = history.Scope{Role: history.RoleProducer, Clients: []string{m.label(producer)}}
		h.Settings[scope] = m.header(c).Settings[producer]
	}
	return h
}

// checkDecided returns an error if the verdict hangs on which library reads a file.
func (d setup) checkDecided(c history.Claim) error {
	producers := d.each(producer)
	ordersKeys := c.Order == history.KeyOrder || c.Order == history.TotalOrder
	for _, m := range producers {
		if len(producers) > 1 && ordersKeys && m.ofProducer.evidence.undecided {
			return fmt.Errorf("%s may be Java's or librdkafka's, which put a key in different partitions; %w",
				m.producer.path, m.askForLibrary(producer))
		}
	}
	for _, m := range d {
		if err := m.checkDecided(c); err != nil {
			return err
		}
	}
	return nil
}

// asRun is the header with the settings that a run's workload has.
func (d setup) asRun(c history.Claim, w workloads.Config) history.Header {
	h, run := d.header(c), w.Header(topic)
	maps.Copy(h.Settings, run.Settings)
	maps.Copy(h.Scopes, run.Scopes)
	return h
}

// libraries lists those of all files.
func (d setup) libraries() string {
	return strings.Join(gather(d, func(m *model) []string {
		return []string{string(m.ofProducer.client), string(m.ofConsumer.client)}
	}), " and ")
}
