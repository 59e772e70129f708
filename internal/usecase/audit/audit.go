package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/patch"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// Files are the names that an audit's folder gets.
const Files = run.RunFiles + " index.html " + reportFile + " " + patchFile + " " + changedDir

const (
	reportFile = "audit.json"
	patchFile  = "change.patch"
	// changedDir is the folder of the second run.
	changedDir = "changed"
)

// Audit is a request whose files have been read.
type Audit struct {
	Request
	models setup
	Report Report
	// unbuilt says why the driver did not build, so that the second run does not try again.
	unbuilt error
}

// New reads the files, with the tables for what the library makes of them. Every error is one of bad input.
func New(r Request) (*Audit, error) {
	r.normalize()
	if err := r.validate(); err != nil {
		return nil, err
	}
	r.files = &patch.Files{}
	models, err := r.readSetup()
	if err != nil {
		return nil, err
	}
	if err := models.checkDecided(r.Claim); err != nil {
		return nil, err
	}
	a := &Audit{Request: r, models: models}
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
	if err := a.fitRemoval(host); err != nil {
		return nil, err
	}
	if err := a.askSpring(ctx, runner.Note); err != nil {
		return nil, err
	}
	c := conditions{runner: runner, host: host, seed: seed, faults: a.models.faults(host)}
	first, err := a.job(ctx, a.models, c, len(a.models.risks(a.Claim)) > 0)
	if err != nil {
		return nil, err
	}
	a.Report.Command = a.command(host, seed)
	a.Report.warn(a.models[0].removalUntested(host)...)
	a.Report.Imitated = first.imitated
	a.Report.Ran = first.ran
	forClaim := append(a.Report.unmodelledReasons(), a.models.hiddenRisks(a.Claim, first.Job)...)
	first.Unverified = append(first.Unverified, forClaim...)
	result, err := runner.Run(ctx, first.Job, dir)
	if result == nil || err != nil {
		return result, err
	}
	var rest Held
	if a.Report.Held, rest, err = a.held(dir, forClaim); err != nil {
		return result, err
	}
	a.Report.Rest = a.Report.rest(result, rest)
	var second *checker.Result
	if fix := a.fix(); fix != nil {
		a.Report.Change, a.Report.Patch = fix.reported(), fix.patch
		if after, said := a.after(fix); said {
			a.Report.CommandAfter = after.command(host, seed)
		}
		err = fix.patch.save(dir)
		if result.Verdict == checker.Violation && err == nil {
			c.host = first.Host
			second, err = a.prove(ctx, fix.models, c, filepath.Join(dir, changedDir))
		}
	}
	if unsaved := a.Report.save(dir); unsaved != nil {
		return result, errors.Join(err, unsaved)
	}
	return result, errors.Join(err, writePages(dir, result, second))
}

// prove runs the changed settings under the same faults. It returns the result, if there is one.
func (a *Audit) prove(ctx context.Context, changed setup, c conditions, dir string) (*checker.Result, error) {
	c.faults = c.faults.after(changed)
	second, err := a.job(ctx, changed, c, true)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	c.runner.Note("running again with the smallest change")
	result, err := c.runner.Run(ctx, second.Job, dir)
	if result != nil {
		a.Report.Proof = &Proof{
			Verdict: result.Verdict, Anomalies: run.Violations(result), Reasons: result.Reasons,
			Imitated: second.imitated, Dir: changedDir,
		}
	}
	return result, err
}
