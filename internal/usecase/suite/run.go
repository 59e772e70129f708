package suite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

const unfinished = "the suite stopped before this run had ended"

// Run makes the runs in folders below dir, and tells done what became of each, in the order of the plan. The suite's
// reports are there from the start, with the runs to come as errors, so one that is killed cannot look complete.
func (s Suite) Run(
	ctx context.Context, runner *run.Runner, dir string, done func(reports.Entry),
) (reports.Suite, error) {
	began := time.Now()
	runs, digest := s.plan()
	record := s.newRecord(runs, digest)
	tasks, places := s.tasks(runs, dir, record.Entries)
	if err := reports.WriteSuite(dir, record); err != nil {
		return record, err
	}
	writer := startWriter(func(s reports.Suite) error { return reports.RewriteSuite(dir, s, true) })
	told := newInOrder(record.Entries, done)
	err := runner.RunAll(ctx, tasks, func(o run.Outcome) bool {
		place := places[o.Index]
		if judge(&record.Entries[place], runs[place].scenario.Expect, o) {
			told.ended(place)
		}
		record.Seconds = seconds(time.Since(began))
		return writer.update(record)
	})
	told.flush()
	return record, errors.Join(err, writer.close())
}

func seconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }

// newRecord returns the record of a suite in which no run has ended yet.
func (s Suite) newRecord(runs []plannedRun, digest string) reports.Suite {
	record := reports.Suite{
		Started: time.Now().UTC().Truncate(time.Millisecond),
		Shard:   s.Shard,
		Shards:  s.Shards,
		Seed:    s.Seed,
		Plan:    digest,
	}
	if remote := s.Hosts[0].Remote; remote != nil {
		record.Target = fmt.Sprintf("%.4x", sha256.Sum256([]byte(remote.String())))
	}
	for _, p := range runs {
		record.Entries = append(record.Entries, reports.Entry{
			Scenario:        p.scenario.Name,
			Kafka:           p.host.Kafka,
			Seed:            new(p.seed),
			Expected:        describe(p.scenario.Expect),
			ExpectedVerdict: p.scenario.Expect.Verdict,
			Status:          reports.Errored,
			Detail:          unfinished,
		})
	}
	return record
}

// tasks returns one for each run that its host can make, and that run's place among the entries. It marks the other
// entries as skipped. Folders are named here, so that their names do not depend on which run begins first.
func (s Suite) tasks(runs []plannedRun, dir string, entries []reports.Entry) (tasks []run.Task, places []int) {
	taken := map[string]bool{}
	for place, p := range runs {
		job, err := s.newJob(p)
		if err != nil {
			entries[place].Status = reports.Skipped
			entries[place].Detail = err.Error()
			continue
		}
		name := s.folderName(p)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", s.folderName(p), n)
		}
		taken[name] = true
		tasks = append(tasks, run.Task{Job: job, Folder: func() (string, error) { return run.NewFolder(dir, name) }})
		places = append(places, place)
	}
	return tasks, places
}

func (s Suite) folderName(p plannedRun) string {
	name := p.scenario.Name
	if len(s.Hosts) > 1 {
		name += "-" + p.host.Kafka
	}
	if s.Repeat > 1 {
		name += fmt.Sprintf("-seed-%d", p.seed)
	}
	return name
}

// judge fills in a run's entry, and says whether the run got to its own end.
func judge(e *reports.Entry, expect scenarios.Expect, o run.Outcome) (finished bool) {
	if o.Dir != "" {
		e.Dir = filepath.Base(o.Dir)
	}
	e.Result = o.Result
	e.Seconds = seconds(o.Took)
	switch {
	case o.Err == nil:
		Compare(e, expect)
	case o.Stopped:
		MarkFailed(e, expect.Verdict, unfinished)
		return false
	default:
		MarkFailed(e, expect.Verdict, o.Err.Error())
	}
	return true
}
