package workloads

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/service"
)

// startBacklog is how long the producers send to an application that does not read yet. To go on through a start of
// minutes would bury the faults under a backlog.
const startBacklog = 2 * time.Second

// startService starts the application and its load, and returns when every stage is at work.
func (l *Load) startService(ctx context.Context, stages []effects.Stage) error {
	l.service = service.New(l.env, l.observer, stages)
	if err := l.service.Prepare(ctx); err != nil {
		return err
	}
	first := stages[0].Application
	if first.Drive == nil {
		l.startProducers(ctx)
		wait.Until(ctx, headStart, func() bool { return l.env.Acked.Load() > 0 })
	}
	if err := l.service.Launch(ctx); err != nil {
		return err
	}
	began := time.Now()
	if first.Drive == nil {
		l.pauseUntilRead(ctx, first.StartTimeout)
	} else if err := l.startCallers(ctx, first); err != nil {
		return err
	}
	for _, stage := range l.service.Stages {
		if err := awaitStage(ctx, stage, stage.Spec, began); err != nil {
			return err
		}
		began = time.Now() // the next stage may have had no input so far
	}
	return nil
}

func (l *Load) pauseUntilRead(ctx context.Context, timeout time.Duration) {
	reads := func() bool { return l.service.Stages[0].Joined() || !l.service.Instances[0].LastRecords().IsZero() }
	if !wait.Until(ctx, min(startBacklog, timeout), reads) {
		_, resume := l.producers.Pause()
		defer resume()
		wait.Until(ctx, timeout-startBacklog, reads)
	}
}

func (l *Load) startCallers(ctx context.Context, driven Application) error {
	gateway := l.service.Gateway
	l.env.FindID = gateway.Log.RecordID
	ctx, l.killSenders = context.WithCancel(ctx)
	l.senders = l.service.Drive(ctx, l.spec[0])
	return awaitStage(ctx, gateway, driven, time.Now())
}

func awaitStage(ctx context.Context, stage watchable, a Application, began time.Time) error {
	if wait.Until(ctx, a.StartTimeout-time.Since(began), stage.Joined) {
		return nil
	}
	err := fmt.Errorf("%s was not at work after %s (`start-timeout` can give it longer)%s",
		a.Label(), a.StartTimeout, stage.Diagnose())
	return errors.Join(err, ctx.Err())
}
