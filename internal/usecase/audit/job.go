package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// job is a run of a model, and the clients that make it.
type job struct {
	*run.Job
	clients clients
	// imitated says why the built-in client stands in for the library, if it does.
	imitated string
}

// job plans a model's run with its real library, as far as that can be had. An imitation that nobody asked for never
// passes. It is worth a run only if the library lacks a feature, or if no pass is at stake, as when the settings leave
// an anomaly open in any library.
func (a *Audit) job(ctx context.Context, m *model, c conditions, noPassAtStake bool) (job, error) {
	plan := func(with clients, imitated string) (job, error) {
		scenario, err := m.scenario(a.Claim, c.faults, with)
		if err != nil {
			return job{}, err
		}
		planned, err := run.NewJob(scenario, scenarios.Options{}, c.host, c.seed)
		return job{planned, with, imitated}, err
	}
	unasked := func(cause error) (job, error) {
		j, err := plan(imitations, firstLine(cause))
		if err == nil {
			j.Unverified = []string{m.notRun(j.imitated)}
		}
		return j, err
	}
	if a.Imitate {
		return plan(imitations, "--imitate was given")
	}
	j, err := plan(m.realClients())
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
		if m.versionGiven || !noPassAtStake { // An imitation says nothing about one version.
			return job{}, fmt.Errorf("the real library cannot run, and only --imitate accepts an imitation: %w", err)
		}
		return unasked(err)
	}
	// The built-in loop is that of Java's and librdkafka's transactions. Other libraries have loops of their own.
	if j.imitated != "" && m.commit == transactional && m.library.Validation.PropertyNames == "" {
		j.Unverified = []string{m.notRun(j.imitated)}
	}
	return j, nil
}

// realClients returns the library in each role that a driver can play, and the reason for any other.
func (m *model) realClients() (_ clients, imitated string) {
	if m.client.Driven() && (m.commit == inSink || m.commit == transactional) {
		return clients{m.client, drivers.BuiltIn}, "an audit has only its own loop for commit " + m.commit
	}
	return clients{m.client, m.client}, ""
}

func (m *model) notRun(why string) string {
	return fmt.Sprintf("the built-in client stood in for %s (%s); --imitate accepts that", m.client, why)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimSuffix(line, ":")
}
