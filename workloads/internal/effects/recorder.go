package effects

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/receiver"
)

// Recorder follows the sources of one stage, and records their effects.
type Recorder struct {
	run      Run
	entries  []*entry
	streams  []Stream
	tables   []*poller
	progress progress

	cancel    context.CancelFunc
	following sync.WaitGroup
	stop      sync.Once
}

// progress is what all of a stage's sources have shown so far.
type progress struct {
	// processed holds each input that has an effect.
	processed environment.IDSet
	effects   atomic.Int64
	last      atomic.Pointer[time.Time]
}

// Start opens a stage's sources, and follows them until Finish or Stop. It comes before the stage's instances start,
// and fails if a source already holds effects.
func Start(ctx context.Context, run Run) (*Recorder, error) {
	if Receives(run.Stage.Application) {
		var err error
		if run.receiver, err = receiver.Start(); err != nil {
			return nil, err
		}
	}
	r := &Recorder{run: run}
	ctx, r.cancel = context.WithCancel(ctx)
	groups := Groups(run.Stage, run.Env.Topic)
	for i, e := range entriesOf(run.Stage.Application) {
		if err := r.open(ctx, newEntry(run, e, groups[i], &r.progress)); err != nil {
			r.Stop()
			return nil, fmt.Errorf("read the effects in %s: %w", groups[i].Effect.Source, err)
		}
	}
	return r, nil
}

func (r *Recorder) open(ctx context.Context, e *entry) error {
	r.entries = append(r.entries, e)
	if e.kind.stream != nil {
		stream, err := e.kind.stream(r.run, e.spec)
		if err != nil {
			return err
		}
		r.streams = append(r.streams, stream)
		r.following.Go(func() {
			if err := stream.Follow(ctx, e.follow); err != nil && ctx.Err() == nil {
				e.fail(err)
			}
		})
		return nil
	}
	table, err := e.kind.table(r.run, e.spec)
	if err != nil {
		return err
	}
	p := &poller{entry: e, table: table}
	r.tables = append(r.tables, p)
	if err := p.checkEmpty(ctx); err != nil {
		return err
	}
	r.following.Go(func() { p.poll(ctx) })
	return nil
}

// Address is what the stage is given as {{output}}.
func (r *Recorder) Address() string { return r.run.Stage.Output }

// Receiver is what the stage is given as {{receiver}}, or "" if none of its effects is a call.
func (r *Recorder) Receiver() string {
	if r.run.receiver == nil {
		return ""
	}
	return r.run.receiver.URL()
}

// Receivers returns those that take the calls of these stages.
func Receivers(stages []*Recorder) (receivers []*receiver.Receiver) {
	for _, r := range stages {
		if r.run.receiver != nil {
			receivers = append(receivers, r.run.receiver)
		}
	}
	return receivers
}

// Joined says whether the stage has had any effect.
func (r *Recorder) Joined() bool { return r.progress.last.Load() != nil }

// LastEffect is when an effect was last seen, or zero.
func (r *Recorder) LastEffect() time.Time {
	if last := r.progress.last.Load(); last != nil {
		return *last
	}
	return time.Time{}
}

// Processed holds the inputs that some effect names. One that is owed nothing, or only changes a state, is not there.
func (r *Recorder) Processed() *environment.IDSet { return &r.progress.processed }

// Effects grows with each new effect, and with each change of a state.
func (r *Recorder) Effects() int64 { return r.progress.effects.Load() }

// Trouble returns sentences about what may keep the stage's effects from being seen, or "".
func (r *Recorder) Trouble() (sentences string) {
	for _, p := range r.tables {
		if err := p.lastError(); err != nil {
			sentences += fmt.Sprintf("The effects in %s cannot be read: %v. ", p.source, err)
		}
	}
	if r.run.receiver != nil && r.run.receiver.Stray() != "" {
		call := spelling.Quote(r.run.Env.Secrets.Mask(r.run.receiver.Stray()))
		sentences += fmt.Sprintf("The receiver answered 404 to %s, which no effect lists. ", call)
	}
	return sentences
}

// CheckCaughtUp returns nil if every effect that had landed when it was called has been seen.
func (r *Recorder) CheckCaughtUp(ctx context.Context) error {
	for _, stream := range r.streams {
		if err := stream.CheckCaughtUp(ctx); err != nil {
			return err
		}
	}
	for _, p := range r.tables {
		if _, err := p.read(ctx); err != nil {
			return fmt.Errorf("the effects in %s cannot be read: %w", p.source, err)
		}
	}
	return nil
}

// Finish records what only the end of a run settles: the rows of tables, each key's state, and the inputs that are
// owed nothing. It follows the last send, and comes while the instances still run, since a command may ask them. It
// includes Stop. After an error, which has ended the run, the stage must not be recorded as drained.
func (r *Recorder) Finish(ctx context.Context) (err error) {
	defer r.Stop()
	r.cancel()
	r.following.Wait()
	for _, p := range r.tables {
		p.recordLast(ctx)
	}
	for _, e := range r.entries {
		err = errors.Join(err, e.finish())
	}
	return errors.Join(err, ctx.Err())
}

// Stop ends the following of the sources, and closes them. It may be called more than once.
func (r *Recorder) Stop() {
	r.stop.Do(func() {
		r.cancel()
		r.following.Wait()
		if r.run.receiver != nil {
			r.run.receiver.Close()
		}
		for _, p := range r.tables {
			_ = p.table.Close() // it was only read
		}
	})
}

// RecordDrained records that the stopped stage has done all that it will for the producers' topic, up to these ends.
func (r *Recorder) RecordDrained(ends environment.Offsets) error {
	for _, e := range r.entries {
		r.run.Env.RecordDrained(e.group, ends.Of(r.run.Env.Topic))
	}
	return nil
}

// Verify follows Stop. It fails if a source has lost an effect that was recorded.
func (r *Recorder) Verify(ctx context.Context) (err error) {
	for _, stream := range r.streams {
		if source, canLose := stream.(verifier); canLose {
			err = errors.Join(err, source.Verify(ctx))
		}
	}
	return err
}
