package service

import (
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/drive"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
)

// Gateway is a driven stage, as the writer of the log. With an outbox it writes a record long after it has answered,
// so the end of a run waits for it as for a reader.
type Gateway struct {
	Callers   *drive.Callers
	Log       *drive.Log
	Instances *application.Instances

	env      *environment.Environment
	observer *observe.Observer
	began    time.Time
}

// Joined says whether it has acknowledged a request.
func (g *Gateway) Joined() bool { return g.env.Acked.Load() > 0 }

// Progress counts a record as processed when it is in the log.
func (g *Gateway) Progress() environment.Progress {
	return environment.Progress{Label: g.env.Application.Label(), Processed: &g.Log.IDs}
}

// CheckIdle returns nil if the log has been quiet for long enough. That is much longer while an acknowledged record is
// missing that no later one of its key has overtaken.
func (g *Gateway) CheckIdle(ctx context.Context) error {
	began := time.Now()
	last, _ := g.Log.LastRecord(nil)
	idle := func(quiet time.Duration) bool { return began.Sub(latest(last, g.began)) > quiet }
	awaited := func(id uint64) bool { return g.Callers.Acked(id) && !g.Log.IDs.Has(id) }
	quiet := g.env.Application.QuietPeriod
	if idle(quiet) && findGaps(g.env, awaited, g.Log.IDs.Has).mayBeLate {
		quiet = longQuiet
	}
	if idle(quiet) {
		ends, err := g.observer.StableEnds(ctx)
		if err != nil {
			return err
		}
		if last, err = g.Log.LastRecord(ends); err != nil || idle(quiet) {
			return err
		}
	}
	return fmt.Errorf("%s has not been quiet for %s%s", g.env.Application.Label(), quiet, g.Diagnose())
}

// Diagnose ends a sentence with why requests may fail, and with what the program printed last.
func (g *Gateway) Diagnose() string {
	trouble := ""
	if failure := g.Callers.LastFailure(); failure != "" {
		trouble = "The last request that failed got: " + failure + ". "
	} else if g.env.Sent.Load() == 0 {
		trouble = "Nothing listens at the address in `drive`. "
	}
	return ". " + trouble + g.Instances.LogTail()
}

// Stop kills the instances.
func (g *Gateway) Stop() {
	g.Log.Stop()
	g.Instances.Stop()
}

// RecordDrained has nothing to record: the final read shows what the log lacks.
func (*Gateway) RecordDrained(environment.Offsets) error { return nil }
