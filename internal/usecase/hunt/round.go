package hunt

import (
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// Main runs can need a cluster alone for minutes on end. So that there are still extraPerMain extra runs for each,
// they then give up a round, but only where that makes room for worthARound extra runs on each cluster.
const (
	extraPerMain = 2
	worthARound  = 8
)

// planner draws the rounds of a hunt. Each cluster gets one main run, drawn just as in a hunt that makes no others, so
// that faults on nodes are not crowded out. Extra runs, which have no such fault, fill the room that those leave.
type planner struct {
	limits run.Limits
	// clusters is how many main runs a round has.
	clusters int
	// main learns from its own runs only, and extra from all.
	main, extra *generator
	// owed is how many extra runs are due for the main ones so far.
	owed int
}

// draw is one run of a round.
type draw struct {
	*run.Job
	isMain bool
}

func newPlanner(start *run.Job, limits run.Limits, otherClients ...string) *planner {
	extra := newGenerator(start, otherClients...)
	extra.rng = rand.New(rand.NewPCG(uint64(start.Seed), 1))
	extra.turn = len(extra.clients)
	extra.ownRunOnly = true
	main := newGenerator(start, otherClients...)
	return &planner{limits: limits, clusters: limits.Clusters(start), main: main, extra: extra}
}

// round returns the next runs.
func (p *planner) round() ([]draw, error) {
	mains, jobs, err := p.nextJobs()
	p.owed += extraPerMain*mains - (len(jobs) - mains)
	var draws []draw
	for i, job := range jobs {
		draws = append(draws, draw{job, i < mains})
	}
	return draws, err
}

// nextJobs returns those of a round, with the main ones first. The base scenario runs alone.
func (p *planner) nextJobs() (mains int, jobs []*run.Job, err error) {
	if !p.main.started() {
		job, err := p.main.next()
		return 1, []*run.Job{job}, err
	}
	if p.owed >= 0 && p.limits.Runs >= worthARound*p.clusters {
		if extras := p.fill(nil); len(extras) > p.clusters {
			return 0, extras, nil
		}
	}
	for range p.clusters {
		job, err := p.main.next()
		if err != nil {
			return 0, nil, err
		}
		jobs = append(jobs, job)
	}
	return p.clusters, p.fill(jobs), nil
}

// fill adds extra runs for as long as they fit. It passes over a few that do not, such as one with a higher rate.
func (p *planner) fill(jobs []*run.Job) []*run.Job {
	fits := func(job *run.Job) bool { return p.limits.AtOnce(append(slices.Clip(jobs), job)) }
	// There is room for another if there is for a second copy of any.
	hasRoom := func() bool { return len(jobs) == 0 || slices.ContainsFunc(jobs, fits) }
	for tries := 2 * p.limits.Runs; tries > 0 && hasRoom(); tries-- {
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
