package effects

import (
	"context"
	"errors"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/receiver"
)

// Stream is a source whose effects stay as they landed. It is opened before the service starts.
type Stream interface {
	// Follow reports each effect once, as it lands, until ctx ends. An error before that ends the run.
	Follow(ctx context.Context, report func(Effect)) error
	// CheckCaughtUp returns nil only if report has returned for every effect that had landed when it was called.
	// An input whose effect is still unreported after that counts as lost. It is called while Follow runs.
	CheckCaughtUp(ctx context.Context) error
}

// verifier is a Stream that can lose an effect after it has reported it.
type verifier interface {
	// Verify is called after Follow has returned. It fails unless the source still holds all that it reported.
	Verify(ctx context.Context) error
}

// Table is a source whose effects may change or go. It is opened before the service starts.
type Table interface {
	// Read returns all that it holds now. Its error has no secret.
	Read(ctx context.Context) ([]Effect, error)
	Close() error
}

// notYet is an error of Table.Read that the service may mend as it starts, as when it creates its table.
type notYet struct{ error }

func isNotYet(err error) bool {
	_, is := errors.AsType[notYet](err)
	return is
}

// Effect is one thing that the service has done.
type Effect struct {
	// Body is `output`: JSON, or else text. It is empty for a tombstone.
	Body []byte
	// Key, Headers and Params are the expressions' names of the same spelling, where the source has them.
	Key             string
	Headers, Params map[string]string
	// Unreadable, if set, says why Body is not as the service meant it.
	Unreadable error
	// Position is nil for an effect that has no place in a log. Its order is then not checked.
	Position *Position
}

// Position is a place in a log.
type Position struct {
	environment.TopicPartition
	Offset int64
	// Time orders the effects of different partitions, as far as anything does.
	Time time.Time
}

// Run is what a source may use of its run.
type Run struct {
	Env      *environment.Environment
	Observer *observe.Observer
	Stage    Stage

	// receiver is set if a source of the stage takes calls.
	receiver *receiver.Receiver
}
