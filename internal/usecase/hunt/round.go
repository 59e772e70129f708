package hunt

import (
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// round returns jobs that atOnce lets run side by side. The first is drawn as if it were the only one, so a plan that
// needs a cluster to itself loses no turn to those that share. The others fill the room that it leaves.
func (g *generator) round(atOnce func([]*run.Job) bool) ([]*run.Job, error) {
	isFirstRun := !g.started
	first, err := g.next()
	if err != nil {
		return nil, err
	}
	jobs := []*run.Job{first}
	fits := func(job *run.Job) bool { return atOnce(append(slices.Clip(jobs), job)) }
	// If there is room for no second copy of any, a search would most likely be in vain.
	for !isFirstRun && slices.ContainsFunc(jobs, fits) {
		job := g.nextThat(fits)
		if job == nil {
			break
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// nextThat returns a mutation that fits, or nil. Those that it passes over do not count as tried.
func (g *generator) nextThat(fits func(*run.Job) bool) *run.Job {
	for range maxDraws {
		tried := maps.Clone(g.tried)
		entry := g.choose()
		job, err := g.newJob(entry, 1+g.rng.IntN(3))
		if err == nil && fits(job) {
			entry.countMutation()
			return job
		}
		g.tried = tried
	}
	return nil
}
