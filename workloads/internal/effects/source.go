package effects

import (
	"context"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
)

// Source is a place where effects land. It is opened before the program starts, and must hold no earlier effects.
type Source interface {
	// Address is what the program is given as {{output}}.
	Address() string
	// Follow reports each effect once, as it lands, until ctx ends. An error before that ends the run.
	Follow(ctx context.Context, report func(Effect)) error
	// CheckCaughtUp returns nil only if report has returned for every effect that had landed when it was called.
	// An input whose effect is still unreported after that counts as lost. It is called while Follow runs.
	CheckCaughtUp(ctx context.Context) error
}

// verifier is a Source that can lose an effect after it has reported it.
type verifier interface {
	// Verify is called after Follow has returned. It fails unless the source still holds all that it reported.
	Verify(ctx context.Context) error
}

// Effect is one thing that the program has done.
type Effect struct {
	// Body is the JSON in which `id-path` finds the input's id, and Headers are where `id-header` does.
	Body    []byte
	Headers map[string]string
	// Position is nil for an effect that has no place in a log. Its order is then not checked.
	Position *Position
}

// Position is a place in a log.
type Position struct {
	environment.TopicPartition
	Offset int64
}

// kind is a sort of source, as a scenario names it.
type kind struct {
	// key chooses it in an entry of `effects`. The key's value is given to each function below.
	key string
	// validate says what is wrong with a value, before anything starts.
	validate func(value string) error
	open     func(run Run, value string) (Source, error)
	// topic, if set, names the topic that holds the effects, given the producers'. The run creates it.
	topic func(input, value string) string
}

// Run is what a source may use of its run.
type Run struct {
	Env      *environment.Environment
	Observer *observe.Observer
}
