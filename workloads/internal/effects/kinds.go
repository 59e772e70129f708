package effects

import (
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// kinds lists every source of effects.
func kinds() []kind {
	return []kind{
		topicKind(),
		sqlKind(),
		httpKind(),
		commandKind(),
	}
}

// kind is a sort of source, as a scenario names it.
type kind struct {
	// key chooses it in an entry of `effects`. Its value is in spec.Effect.Source, unless the kind has a field of its
	// own, which value then spells.
	key   string
	value func(spec.Effect) string
	// validate says what is wrong with an entry that has the key, given the entries before it.
	validate func(e spec.Effect, earlier []spec.Effect) error

	// One of stream and table opens the source.
	stream func(Run, spec.Effect) (Stream, error)
	table  func(Run, spec.Effect) (Table, error)

	// log, if set, names the log in which a stream's effects have their places.
	log func(Stage, spec.Effect) string
	// calls says that its log is no topic, but the calls that the stage's receiver takes.
	calls bool
	// keyed says that its effects have a key of their own, so that `state` needs no `key`.
	keyed bool
	// columns says that all its effects have the same fields, so that a check of another is a mistake.
	columns bool
	// unordered says that of two effects for one key, neither is the later.
	unordered bool
}

// valueIn returns what an entry has under the kind's key, or "".
func (k kind) valueIn(e spec.Effect) string {
	if k.value != nil {
		return k.value(e)
	}
	return e.Source[k.key]
}

// SourceKeys lists those that spec.Effect.Source can hold.
func SourceKeys() (keys []string) {
	for _, k := range kinds() {
		if k.value == nil {
			keys = append(keys, k.key)
		}
	}
	return keys
}

func defaultEntry() spec.Effect {
	return spec.Effect{Source: map[string]string{topicKey: outputPlaceholder}}
}

// kindsOf returns the kinds that an entry names. A valid entry names one.
func kindsOf(e spec.Effect) (named []kind) {
	for _, k := range kinds() {
		if k.valueIn(e) != "" {
			named = append(named, k)
		}
	}
	return named
}

// entriesOf returns an application's `effects`, or the default.
func entriesOf(a spec.Application) []spec.Effect {
	if a.Effects == nil {
		return []spec.Effect{defaultEntry()}
	}
	return a.Effects
}
