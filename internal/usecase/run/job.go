package run

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
	"github.com/ordeal-harness/ordeal/workloads"
)

// Job is a scenario that has been planned for a host and a seed.
type Job struct {
	Scenario *scenarios.Scenario
	// Options are those that the scenario was loaded with.
	Options scenarios.Options
	Host    clusters.Host
	Seed    int64
	// Unverified holds reasons, known beforehand, why the run cannot pass.
	Unverified []string

	plan nemesis.Plan
	// asWritten is the workload before Options.Client and the host were applied to it.
	asWritten workloads.Config
}

// NewJob plans a run, and leaves the scenario as it is. Its error says why the host cannot run it.
func NewJob(scenario *scenarios.Scenario, o scenarios.Options, host clusters.Host, seed int64) (*Job, error) {
	s := new(*scenario)
	host = host.For(s.Cluster)
	hideFaultSecrets(s)
	var err error
	if o.Client != "" {
		if s.Workload, err = s.Workload.Using(o.Client); err != nil {
			return nil, err
		}
	}
	if host.Shared() {
		s.Workload = s.Workload.OnExternal()
	}
	site := workloads.Site{
		InProcess:  host.InProcess(),
		Brokers:    s.Cluster.Brokers,
		Partitions: nemesis.MostPartitions(s.Faults, s.Topic),
		Duration:   s.Duration,
	}
	why := cmp.Or(host.Cannot(s.Cluster), s.Workload.Unfit(host.Kafka), s.Workload.Exceeds(site))
	if why == "" && s.Workload.SharesGroups() {
		why = host.CannotShare(s.Cluster)
	}
	namesRack := func(g workloads.Group) bool { return g.Config.Rack != "" }
	hasRacks := len(s.Cluster.Racks) > 0 || host.Shared()
	if why == "" && !hasRacks && slices.ContainsFunc(s.Workload.Consumers, namesRack) {
		why = "a group has a client.rack, and the cluster has no racks; list them under cluster.racks"
	}
	if why == "" && !host.Has(clusters.Replication) {
		why = needsRealKafka(s)
	}
	if why != "" {
		return nil, errors.New(why)
	}
	plan, err := nemesis.NewPlan(s.Faults, s.Setup(), host, seed)
	if err != nil {
		return nil, err
	}
	return &Job{Scenario: s, Options: o, Host: host, Seed: seed, plan: plan, asWritten: scenario.Workload}, nil
}

// clusterOptions returns what the job's cluster must be ready for.
func (j *Job) clusterOptions() clusters.Options {
	s := j.Scenario
	return j.plan.Needs().With(clusters.Options{
		Removal: s.Topic.Removes(s.Cluster), ShareGroups: s.Workload.SharesGroups(),
	})
}

// WithoutClientFlag returns the scenario without the client that Options.Client filled in. A new
// scenario that is written from it can still be run with another.
func (j *Job) WithoutClientFlag() *scenarios.Scenario {
	s := new(*j.Scenario)
	s.Workload = j.asWritten
	return s
}

func (j *Job) uses(client drivers.Client) bool {
	return slices.ContainsFunc(j.Scenario.Workload.DriverUses(), func(u drivers.Use) bool { return u.Client == client })
}
