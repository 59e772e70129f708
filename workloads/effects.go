package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/receiver"
)

// EffectSources lists the keys of an entry of `application.effects` that name a source with a text.
func EffectSources() []string { return effects.SourceKeys() }

// CheckReceiver is the precondition of the faults on the HTTP receiver.
func (c Config) CheckReceiver() error {
	if !slices.ContainsFunc(c.Application, effects.Receives) {
		return errors.New("the application has no http effect")
	}
	return nil
}

// CheckServiceProduces returns nil if the application must send Produce requests to do its work.
func (c Config) CheckServiceProduces() error {
	if !slices.ContainsFunc(c.Application, effects.OwesRecords) {
		return errors.New("no application owes a record to a topic")
	}
	return nil
}

// DelayAnswers has the receiver take each call, and answer it late.
func (l *Load) DelayAnswers(ctx context.Context, latency, lasts time.Duration) (landed bool, measured string) {
	return l.disruptReceivers(ctx, receiver.Fault{Latency: latency}, lasts,
		fmt.Sprintf("took effect, with the answer held back for %s", latency))
}

// RefuseCalls has the receiver answer 503.
func (l *Load) RefuseCalls(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	return l.disruptReceivers(ctx, receiver.Fault{Fail: true}, lasts, "got a 503")
}

// DropAnswers has the receiver take each call, and close its connection.
func (l *Load) DropAnswers(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	return l.disruptReceivers(ctx, receiver.Fault{DropAnswer: true}, lasts, "took effect and got no answer")
}

func (l *Load) disruptReceivers(
	ctx context.Context, f receiver.Fault, lasts time.Duration, fate string,
) (landed bool, measured string) {
	calls := receiver.Disrupt(ctx, effects.Receivers(l.service.Recorders()), f, lasts, environment.FaultTimeout)
	if calls == 0 {
		return false, "the application made no call"
	}
	return true, english.Plural(calls, "call", "") + " " + fate
}
