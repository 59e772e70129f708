package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Files are the names that an audit's folder gets.
const Files = run.RunFiles + " " + reportFile + " " + changedDir

const (
	reportFile = "audit.json"
	// changedDir is the folder of the second run.
	changedDir = "changed"
)

// Audit is a request whose files have been read.
type Audit struct {
	Request
	model  *model
	Report Report
}

// New reads the files. Every error is one of bad input.
func New(r Request) (*Audit, error) {
	r.normalize()
	if err := r.validate(); err != nil {
		return nil, err
	}
	in, err := r.read()
	if err != nil {
		return nil, err
	}
	if in, err = in.withWeakestClients(r); err != nil {
		return nil, err
	}
	m, err := in.resolve()
	if err != nil {
		return nil, err
	}
	a := &Audit{Request: r, model: m}
	a.Report = a.newReport()
	return a, nil
}

// conditions are what an audit's two runs have in common.
type conditions struct {
	runner *run.Runner
	host   clusters.Host
	seed   int64
	faults schedule
}

// Run makes the runs in dir. It returns the result of the settings as they were given, if there is one.
func (a *Audit) Run(
	ctx context.Context, runner *run.Runner, host clusters.Host, seed int64, dir string,
) (*checker.Result, error) {
	c := conditions{runner: runner, host: host, seed: seed, faults: a.model.faults(host)}
	job, imitated, err := a.job(ctx, a.model, c)
	if err != nil {
		return nil, err
	}
	a.Report.Imitated = imitated
	job.Unverified = a.unverified(job)
	result, err := runner.Run(ctx, job, dir)
	if result == nil || err != nil {
		return result, err
	}
	a.Report.Held, err = a.held(dir, job.Unverified)
	if err != nil {
		return result, err
	}
	if changes, changed := a.model.smallestChange(a.Claim); changed != nil && result.Verdict != checker.Pass {
		a.Report.Change = changes
		if result.Verdict == checker.Violation {
			c.host = job.Host
			err = a.prove(ctx, changed, c, filepath.Join(dir, changedDir))
		}
	}
	return result, errors.Join(err, a.Report.save(dir))
}

// prove runs the changed settings under the same faults.
func (a *Audit) prove(ctx context.Context, changed *model, c conditions, dir string) error {
	if !changed.AddPartitions {
		c.faults = c.faults.without(addPartitions)
	}
	job, _, err := a.job(ctx, changed, c)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	c.runner.Note("running again with the smallest change")
	result, err := c.runner.Run(ctx, job, dir)
	if result != nil {
		a.Report.Proof = &Proof{
			Verdict: result.Verdict, Anomalies: run.Violations(result), Reasons: result.Reasons, Dir: changedDir,
		}
	}
	return err
}

// job returns a run of a model with its real library, or with the built-in client and the reason for that.
func (a *Audit) job(ctx context.Context, m *model, c conditions) (_ *run.Job, imitated string, err error) {
	plan := func(client drivers.Client) (*run.Job, error) {
		scenario, err := m.scenario(a.Claim, c.faults, client)
		if err != nil {
			return nil, err
		}
		return run.NewJob(scenario, scenarios.Options{}, c.host, c.seed)
	}
	imitate := func(reason string) (*run.Job, string, error) {
		job, err := plan(drivers.BuiltIn)
		firstLine, _, _ := strings.Cut(reason, "\n")
		return job, strings.TrimSuffix(firstLine, ":"), err
	}
	if a.Imitate {
		return imitate("--imitate was given")
	}
	job, err := plan(m.client)
	if err != nil {
		return imitate(err.Error())
	}
	if err := job.Scenario.Workload.Prepare(ctx, c.runner.Note); err != nil {
		if m.versionGiven || ctx.Err() != nil { // An imitation says nothing about one version.
			return nil, "", err
		}
		return imitate(err.Error())
	}
	return job, "", nil
}
