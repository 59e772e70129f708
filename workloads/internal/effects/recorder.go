package effects

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const label = "the application"

// Recorder follows a source, and records each of its effects as the processing of an input.
type Recorder struct {
	env       *environment.Environment
	source    Source
	sentinels func() map[environment.TopicPartition]observe.Sentinel
	ids       idFinder
	group     history.Name

	cancel    context.CancelFunc
	following sync.WaitGroup

	// processed holds each input that has an effect.
	processed  environment.IDSet
	lastEffect atomic.Pointer[time.Time]
}

// Start opens the source that the run's application names, and follows it until Stop.
func Start(ctx context.Context, run Run) (*Recorder, error) {
	k, value, err := choose(*run.Env.Application)
	if err != nil {
		return nil, err
	}
	source, err := k.open(run, value)
	if err != nil {
		return nil, fmt.Errorf("open the application's effects: %w", err)
	}
	return follow(ctx, run.Env, source, run.Observer.Sentinels), nil
}

func follow(
	ctx context.Context, env *environment.Environment, source Source,
	sentinels func() map[environment.TopicPartition]observe.Sentinel,
) *Recorder {
	r := &Recorder{
		env:       env,
		source:    source,
		sentinels: sentinels,
		ids:       newIDFinder(*env.Application, env.Secrets),
		group:     env.History.Name(spec.ApplicationGroup(env.Topic)),
	}
	ctx, r.cancel = context.WithCancel(ctx)
	r.following.Go(func() {
		if err := source.Follow(ctx, r.record); err != nil && ctx.Err() == nil {
			env.Fail(fmt.Errorf("read the application's effects: %w", err))
		}
	})
	return r
}

func (r *Recorder) record(e Effect) {
	h := r.env.History
	event := history.Event{
		Type: history.Process, Client: h.Name(label), Group: r.group,
		Partition: history.NoPartition, Offset: history.NoOffset,
	}
	if at := e.Position; at != nil {
		event.Topic = h.Name(at.Topic)
		event.Partition = at.Partition
		event.Offset = at.Offset
	}
	id, err := r.ids.find(e)
	if err != nil {
		r.env.Fail(fmt.Errorf("%s names no input: %w", e.describe(), err))
		return
	}
	event.ID = id
	h.Record(event)
	r.env.Processed.Add(1)
	r.lastEffect.Store(new(time.Now()))
	if id <= r.env.IDs.Load() { // the program may make one up
		r.processed.Add(id)
	}
}

func (e Effect) describe() string {
	if at := e.Position; at != nil {
		return fmt.Sprintf("the application's output at offset %d of partition %d", at.Offset, at.Partition)
	}
	return "an effect of the application"
}

// Address is what the program is given as {{output}}.
func (r *Recorder) Address() string { return r.source.Address() }

// Joined says whether the program has had any effect, which is the only sign that it has joined its group.
func (r *Recorder) Joined() bool { return r.lastEffect.Load() != nil }

// Progress says how far the program has got. It has a position only where the last sentinel has had its effect.
func (r *Recorder) Progress() environment.Progress {
	positions := environment.Offsets{}
	for tp, sentinel := range r.sentinels() {
		if r.processed.Has(sentinel.ID) {
			positions[tp] = sentinel.Offset + 1
		}
	}
	return environment.Progress{
		Label:     label,
		Topics:    []string{r.env.Topic},
		Positions: positions,
		Inferred:  true,
		Processed: &r.processed,
	}
}

// CheckIdle returns nil if every effect is recorded, and no more are to be expected.
func (r *Recorder) CheckIdle(ctx context.Context) error {
	if err := r.checkQuiet(); err != nil {
		return err
	}
	if err := r.source.CheckCaughtUp(ctx); err != nil {
		return err
	}
	return r.checkQuiet() // catching up may have brought more
}

func (r *Recorder) checkQuiet() error {
	if last := r.lastEffect.Load(); last != nil && time.Since(*last) <= r.env.Application.QuietPeriod {
		return errors.New(label + " still holds records")
	}
	return nil
}

// Stop ends the following of the source.
func (r *Recorder) Stop() {
	r.cancel()
	r.following.Wait()
}

// RecordDrained records that the stopped program has reached these ends of its input.
func (r *Recorder) RecordDrained(ends environment.Offsets) error {
	r.env.RecordDrained(r.group, ends.Of(r.env.Topic))
	return nil
}

// Verify follows Stop. It fails if the source has lost an effect that was recorded.
func (r *Recorder) Verify(ctx context.Context) error {
	if source, canLose := r.source.(verifier); canLose {
		return source.Verify(ctx)
	}
	return nil
}
