package hunt

import (
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// planner draws the rounds of a hunt. Each cluster gets one main run, drawn just as in a hunt that makes no others.
// Extra runs fill the room that those leave. So faults on nodes, which need a cluster alone, lose none of their turns.
type planner struct {
	limits run.Limits
	// clusters is how many main runs a round has.
	clusters int
	// main learns from its own runs only, and extra from all.
	main, extra *generator
}

// draw is one run of a round.
type draw struct {
	*run.Job
	isMain bool
}

func newPlanner(start *run.Job, limits run.Limits) *planner {
	extra := newGenerator(start)
	extra.rng = rand.New(rand.NewPCG(uint64(start.Seed), 1))
	extra.started = true
	extra.ownRunOnly = true
	return &planner{limits: limits, clusters: limits.Clusters(start), main: newGenerator(start), extra: extra}
}

// round returns the next runs. The first round is the base scenario alone.
func (p *planner) round() ([]draw, error) {
	if !p.main.started {
		job, err := p.main.next()
		return []draw{{job, true}}, err
	}
	var jobs []*run.Job
	for range p.clusters {
		job, err := p.main.next()
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	var draws []draw
	for i, job := range p.fill(jobs) {
		draws = append(draws, draw{job, i < p.clusters})
	}
	return draws, nil
}

// fill adds extra runs for as long as they fit. It passes over a few that do not, such as one with a higher rate.
func (p *planner) fill(jobs []*run.Job) []*run.Job {
	fits := func(job *run.Job) bool { return p.limits.AtOnce(append(slices.Clip(jobs), job)) }
	// There is room for another if there is for a second copy of any.
	for tries := 2 * p.limits.Runs; tries > 0 && slices.ContainsFunc(jobs, fits); tries-- {
		if job, err := p.extra.next(); err == nil && fits(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// learn takes in the states that a run reached, and returns how many of them no run had reached before.
func (p *planner) learn(d draw, reached map[string]bool, wentWell bool) (newStates int) {
	if d.isMain {
		p.main.learn(d.Job, reached, wentWell)
	}
	return p.extra.learn(d.Job, reached, wentWell)
}
