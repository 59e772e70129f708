package run

import (
	"cmp"
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/workloads"
)

const (
	// runsPerCore gives the default of --jobs. A light run waits for most of its time.
	runsPerCore = 4
	// runsPerCluster keeps the brokers far from their limits.
	runsPerCluster = 8
	// leastNodes is what any cluster counts for, since its clients need cores too.
	leastNodes = 4
)

// Limits bound what runs side by side. The zero value is one run at a time.
type Limits struct {
	// Runs is the most at once.
	Runs int
	// Nodes is the most that all clusters have together. A single cluster may have more.
	Nodes int
}

// Limits returns those of this machine for a host, with at most r.Jobs runs at once if that is set.
func (r Request) Limits(ctx context.Context, host clusters.Host) (Limits, error) {
	if r.Jobs == 1 || r.Jobs == 0 && host.Shared() { // more load on the user's cluster is for them to ask for
		return Limits{Runs: 1}, nil
	}
	room, err := host.Room(ctx)
	if err != nil {
		return Limits{}, err
	}
	return Limits{Runs: workloads.RunsAtOnce(cmp.Or(r.Jobs, room.Cores*runsPerCore)), Nodes: room.Nodes}, nil
}

// Clusters returns how many runs like this one may each have a cluster at the same time. It is at least 1.
func (l Limits) Clusters(job *Job) int {
	d := job.demand()
	if d.isolation == ownMachine {
		return 1
	}
	return max(min(l.Runs, l.Nodes/nodesOf(d.cluster)), 1)
}

// AtOnce says whether all these jobs may run at the same time, on a machine that keeps up with them.
func (l Limits) AtOnce(jobs []*Job) bool {
	s := schedule{limits: l}
	for _, job := range jobs {
		slot, _ := s.admit(job.demand())
		if slot == nil {
			return false
		}
		slot.started(0)
	}
	return true
}

// isolation is what a run must have to itself, so that no other can change its verdict, nor it another's.
type isolation int

const (
	// ownTopics is a light run whose faults reach only its own clients, proxies and topics.
	ownTopics isolation = iota
	ownCluster
	// ownMachine is a run that may take all cores, or that runs the user's programs. Those may have fixed ports and
	// names, or a database in common.
	ownMachine
)

// demand is what a job asks of the schedule.
type demand struct {
	cluster   clusters.Config
	isolation isolation
}

func (j *Job) demand() demand {
	s := j.Scenario
	d := demand{cluster: clusters.Config{Host: j.Host, Spec: s.Cluster, Options: j.clusterOptions()}}
	size := s.Workload.Size(s.Duration, nemesis.MostPartitions(s.Faults, s.Topic))
	switch {
	case size == workloads.Large || len(programs(s)) > 0:
		d.isolation = ownMachine
	case size == workloads.Busy || !j.plan.StaysInRun():
		d.isolation = ownCluster
	}
	return d
}
