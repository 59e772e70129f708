package audit

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/patch"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Change is one thing to do.
type Change struct {
	// Role is producer, consumer or topic for a property, or else service. In a report, that of a further file has its
	// number.
	Role string `json:"role"`
	File string `json:"file,omitempty"`
	// Name and Value are a property as the file would have it. An empty Value takes the property out.
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	Text  string `json:"text"`
	// edits make the change in the user's files.
	edits []patch.Edit
	// apply makes the change to the service or its framework. It is nil for a client's or a topic's property.
	apply func(*inputs)
	// label is that of the client's file, once a fix has the change.
	label string
}

// javasHash is the partitioner with which librdkafka places keys as Java does.
const javasHash = "murmur2_random"

// candidates lists every change that may help, the preferred ones first.
func (m *model) candidates(claim history.Claim) (all []Change) {
	set := func(helps bool, role, name, value string) {
		if helps {
			all = append(all, Change{Role: role, Name: name, Value: value})
		}
	}
	do := func(helps bool, text string, apply func(*Service)) {
		if helps {
			all = append(all, Change{Role: "service", Text: text, apply: func(in *inputs) { apply(&in.Service) }})
		}
	}
	ignoresKeys := m.partitioner == "round-robin" || m.partitioner == "sticky"
	javaDialect := m.libraryOf(m.producer).Dialect == library.Java
	set(m.acks != "all", producer, acks, "all")
	set(!m.idempotent, producer, idempotence, "true")
	set(m.inFlight > 5, producer, inFlight, "5")
	set(m.inFlight > 1 && !m.idempotent, producer, inFlight, "1")
	set(m.retries == 0, producer, retries, "2147483647")
	set(m.retries > 0 && m.ofProducer.library.Producer.Lacks(drivers.Idempotence), producer, retries, "0")
	set(ignoresKeys && m.producer.value(partitionerClass) != "", producer, partitionerClass, "")
	set(ignoresKeys && m.producer.value(ignoreKeys) != "", producer, ignoreKeys, "false")
	set(ignoresKeys && !javaDialect, producer, partitioner, javasHash)
	set(m.commit == auto, consumer, autoCommit, "false")
	set(m.reset == "latest" && m.AddPartitions, consumer, offsetReset, "earliest")
	set(m.transactions, consumer, isolation, "read_committed")
	set(m.replicas < 3, topic, replicas, "3")
	set(m.minISR < 2, topic, minISR, "2")
	set(m.unclean, topic, unclean, "false")
	set(m.outage() > 0, topic, retentionMillis, strconv.FormatInt(week.Milliseconds(), 10))
	all = append(all, m.frameworkFixes()...)
	do(m.skips, "keep a record that fails: try it again, stop, or send it to a dead-letter topic",
		func(s *Service) { s.OnFailure = pause })
	do(m.commit == beforeProcessing, "commit after processing", func(s *Service) { s.Commit = afterProcessing })
	do(m.transactions && m.commit != transactional && claim.Delivery == history.ExactlyOnce,
		"commit offsets in the producer's transaction", func(s *Service) { s.Commit = transactional })
	do(m.commit != beforeProcessing, "commit before processing", func(s *Service) { s.Commit = beforeProcessing })
	do(!m.Deduplicate, "drop a record whose id has been seen", func(s *Service) { s.Deduplicate = true })
	do(m.processing == pool, "choose a record's worker by its key", func(s *Service) { s.Processing = keyedPool })
	do(m.processing != inline, "process in the thread that polls", func(s *Service) { s.Processing = inline })
	do(m.Keyless, "give each record its entity as the Kafka key", func(s *Service) { s.Keyless = false })
	do(m.AddPartitions, "do not add partitions under load", func(s *Service) { s.AddPartitions = false })
	set(m.partitions > 1, topic, partitions, "1")
	return all
}

// frameworkFixes lists the changes to a framework's own keys.
func (m *model) frameworkFixes() (all []Change) {
	fix := func(helps bool, f *file, choose func(*framework.Behaviour) *framework.Choice) {
		lines := choose(&f.framework).Fix
		if !helps || len(lines) == 0 {
			return
		}
		c := Change{Role: f.role, apply: func(in *inputs) {
			fixed := new(**in.fileOf(f.role))
			*choose(&fixed.framework) = framework.Choice{}
			*in.fileOf(f.role) = fixed
		}}
		for _, line := range lines {
			c.edits = append(c.edits, patch.Edit{Property: line})
		}
		all = append(all, c)
	}
	fix(m.commit == beforeProcessing, m.consumer, func(b *framework.Behaviour) *framework.Choice { return &b.Commit })
	fix(m.skips, m.consumer, func(b *framework.Behaviour) *framework.Choice { return &b.Failure })
	fix(m.processing != inline, m.consumer, func(b *framework.Behaviour) *framework.Choice { return &b.Processing })
	fix(m.forgetsSends, m.producer, func(b *framework.Behaviour) *framework.Choice { return &b.Send })
	return all
}

func (in *inputs) fileOf(role string) **file {
	return map[string]**file{producer: &in.producer, consumer: &in.consumer, topic: &in.topic}[role]
}

// with returns the inputs after some changes, and those changes as their files would spell them.
func (in inputs) with(changes []Change) (inputs, []Change) {
	var spelled []Change
	for _, c := range changes {
		flag := map[string]*int{replicas: &in.Replicas, minISR: &in.MinISR}[c.Name]
		switch {
		case c.apply != nil:
			c.apply(&in)
		case flag != nil && *flag > 0: // It overrides any file.
			*flag, _ = strconv.Atoi(c.Value)
			c.Text = c.Name + "=" + c.Value
		default:
			f := in.fileOf(c.Role)
			*f, c.edits = (*f).with(c.Name, c.Value)
		}
		spelled = append(spelled, c.spelled()...)
	}
	return in, spelled
}

// with returns a copy of the file with one property changed, and the edits that do that.
func (f file) with(name, value string) (*file, []patch.Edit) {
	changed := properties.Property{Name: name, Value: value, File: f.path}
	var edits []patch.Edit
	for _, line := range f.set(name, value) {
		if f.role == topic && line.Line == 0 {
			line.Name = f.topicKey(name)
		}
		changed.Name = line.Name
		edits = append(edits, patch.Edit{Property: line, Leaf: name})
	}
	spelled := f.spelling(name)
	f.given = slices.DeleteFunc(slices.Clone(f.given), func(s framework.Setting) bool { return s.Name == spelled })
	if value != "" {
		f.given = append(f.given, framework.Setting{Name: spelled, From: changed})
	}
	f.known = maps.Clone(f.known)
	f.known[name] = changed
	return &f, edits
}

// spelled returns a change for each line that it takes.
func (c Change) spelled() (lines []Change) {
	if len(c.edits) == 0 {
		c.Text = cmp.Or(c.Text, "set "+c.Name+"="+c.Value+" in code, since no key of the file does")
		return []Change{c}
	}
	for _, e := range c.edits {
		text := e.Name + "=" + e.Value
		if e.Value == "" {
			text = "take out " + e.Name
		}
		lines = append(lines, Change{
			Role: c.Role, File: e.File, Name: e.Name, Value: e.Value, Text: text, edits: []patch.Edit{e},
		})
	}
	return lines
}

// smallestChange returns the fewest changes that leave no risk, and the model after them. It returns nil if there is
// no risk, or no such change.
func (m *model) smallestChange(claim history.Claim) ([]Change, *model) {
	if len(m.risks(claim)) == 0 {
		return nil, nil
	}
	candidates := m.eitherCandidates(claim)
	for size := 1; size <= len(candidates); size++ {
		for chosen := range combinations(candidates, size) {
			in, spelled := m.with(chosen)
			if changed, err := in.resolve(); err == nil && changed.safeInEither(claim) {
				return spelled, changed
			}
		}
	}
	return nil, nil
}

// combinations yields each way to choose so many changes, those with the earliest first.
func combinations(from []Change, size int) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		if size == 0 {
			yield(nil)
			return
		}
		for i := range from {
			for rest := range combinations(from[i+1:], size-1) {
				if !yield(slices.Concat(from[i:i+1], rest)) {
					return
				}
			}
		}
	}
}
