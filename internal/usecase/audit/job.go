package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// job is a run of a model, and the clients that make it.
type job struct {
	*run.Job
	// ran has the client of each file, by its label.
	ran map[string]drivers.Client
	// imitated says why the built-in client stands in for the library, if it does.
	imitated string
}

// job plans a model's run with its real library, as far as that can be had. An imitation that nobody asked for never
// passes. It is worth a run only if the library lacks a feature, or if no pass is at stake, as when the settings leave
// an anomaly open in any library.
func (a *Audit) job(ctx context.Context, d setup, c conditions, noPassAtStake bool) (job, error) {
	plan := func(with casting, imitated string) (job, error) {
		scenario, err := d.scenario(a.Claim, c.faults, with)
		if err != nil {
			return job{}, err
		}
		planned, err := run.NewJob(scenario, scenarios.Options{}, c.host, c.seed)
		ran := map[string]drivers.Client{}
		for _, role := range []string{producer, consumer} {
			for _, m := range d.each(role) {
				ran[m.label(role)] = with(m, role)
			}
		}
		return job{planned, ran, imitated}, err
	}
	unasked := func(cause error) (job, error) {
		j, err := plan(imitations, firstLine(cause))
		if err == nil {
			j.Unverified = []string{d.notRun(j.imitated)}
		}
		return j, err
	}
	if a.Imitate {
		return plan(imitations, "--imitate was given")
	}
	j, err := plan(realClients, d.whyImitated())
	if err != nil {
		return unasked(err)
	}
	if a.unbuilt == nil {
		a.unbuilt = j.Scenario.Workload.Prepare(ctx, c.runner.Note)
	}
	if err := a.unbuilt; err != nil {
		if ctx.Err() != nil {
			return job{}, err
		}
		versionGiven := func(m *model) bool { return m.ofProducer.versionGiven || m.ofConsumer.versionGiven }
		if slices.ContainsFunc(d, versionGiven) || !noPassAtStake { // An imitation says nothing about one version.
			return job{}, fmt.Errorf("the real library cannot run, and only --imitate accepts an imitation: %w", err)
		}
		return unasked(err)
	}
	// The built-in loop is that of Java's and librdkafka's transactions. Other libraries have loops of their own.
	hasOwnLoop := func(m *model) bool {
		return m.needsBuiltInLoop() && m.commit == transactional && m.ofConsumer.library.Validation.PropertyNames == ""
	}
	if slices.ContainsFunc(d.each(consumer), hasOwnLoop) {
		j.Unverified = []string{d.notRun(j.imitated)}
	}
	return j, nil
}

// casting chooses the client that plays a model's producer or consumer in a run.
type casting func(m *model, role string) drivers.Client

// imitations has the built-in client play every role.
func imitations(*model, string) drivers.Client { return drivers.BuiltIn }

// realClients has the library play each role that a driver can.
func realClients(m *model, role string) drivers.Client {
	if role == consumer && m.needsBuiltInLoop() {
		return drivers.BuiltIn
	}
	return m.readerOf(role).client
}

func (m *model) needsBuiltInLoop() bool {
	return m.ofConsumer.client.Driven() && (m.commit == inSink || m.commit == transactional)
}

// whyImitated says why realClients leaves a role to the built-in client, or returns "".
func (d setup) whyImitated() string {
	for _, m := range d.each(consumer) {
		if m.needsBuiltInLoop() {
			return "an audit has only its own loop for commit " + m.commit
		}
	}
	return ""
}

func (d setup) notRun(why string) string {
	return fmt.Sprintf("the built-in client stood in for %s (%s); --imitate accepts that", d.libraries(), why)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimSuffix(line, ":")
}
