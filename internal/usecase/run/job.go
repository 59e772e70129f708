package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
	"github.com/ordeal-harness/ordeal/workloads"
)

const (
	planFile, scenarioFile = "plan.json", "scenario.yaml"
	// planVersion is the version of plan.json.
	planVersion = 1
)

// savedPlan is plan.json.
type savedPlan struct {
	Version    int      `json:"version"`
	Scenario   string   `json:"scenario"`
	Seed       int64    `json:"seed"`
	Duration   int64    `json:"duration"`
	Rerun      []string `json:"rerun"`
	Unverified []string `json:"doubts,omitempty"`
	// Directory is where the scenario's programs ran. It is only shown: a replay runs them where it is started.
	Directory string `json:"directory,omitempty"`
	nemesis.Plan
}

// Job is a scenario that has been fitted to a host and a seed.
type Job struct {
	Scenario *scenarios.Scenario
	// Options are those that the scenario was loaded with.
	Options scenarios.Options
	Host    clusters.Host
	Seed    int64
	// Unverified are reasons, known beforehand, why the run cannot pass.
	Unverified []string
	plan       nemesis.Plan
}

// NewJob plans a run. Its error says why the host cannot run the scenario.
func NewJob(s *scenarios.Scenario, o scenarios.Options, h clusters.Host, seed int64) (*Job, error) {
	h, s = h.For(s.Cluster), new(*s)
	hideFaults(s)
	if o.Client != "" {
		var err error
		if s.Workload, err = s.Workload.Using(o.Client); err != nil {
			return nil, err
		}
	}
	if h.Kind == clusters.External {
		s.Workload = s.Workload.OnExternal()
	}
	site := workloads.Site{
		Embedded: h.Kind == clusters.Embedded, Brokers: s.Cluster.Brokers,
		Partitions: nemesis.MostPartitions(s.Faults, s.Topic), Duration: s.Duration,
	}
	if why := cmp.Or(h.Cannot(s.Cluster), s.Workload.Unfit(h.Kafka), s.Workload.Exceeds(site)); why != "" {
		return nil, errors.New(why)
	}
	plan, err := nemesis.NewPlan(s.Faults, s.Setup(), h, seed)
	return &Job{Scenario: s, Options: o, Host: h, Seed: seed, plan: plan}, err
}

// HostFlags returns the flags that choose a host. An external one's address is left to the user.
func HostFlags(h clusters.Host) []string {
	flags := []string{"--cluster", h.Kind}
	if h.Kafka != "" {
		flags = append(flags, "--kafka", h.Kafka)
	}
	if h.Image != "" {
		flags = append(flags, "--image", h.Image)
	}
	return flags
}

// rerun returns the flags that repeat the plan.
func (j *Job) rerun() []string {
	flags := slices.Insert(HostFlags(j.Host), 2, "--seed", strconv.FormatInt(j.Seed, 10))
	if client, err := drivers.Parse(j.Options.Client); err == nil {
		flags = append(flags, "--client", string(client))
	}
	if j.Options.Duration != 0 {
		flags = append(flags, "--duration", j.Options.Duration.String())
	}
	if j.Options.Fixed {
		flags = append(flags, "--fixed")
	}
	return flags
}

// save writes the plan and the scenario before anything starts.
func (j *Job) save(dir string) error {
	plan, err := json.MarshalIndent(savedPlan{
		Version: planVersion, Scenario: j.Scenario.Name, Seed: j.Seed, Duration: int64(j.Scenario.Duration),
		Rerun: j.rerun(), Unverified: j.Unverified, Directory: Directory(j.Scenario), Plan: j.plan,
	}, "", "  ")
	if err != nil {
		return err
	}
	if err := create(filepath.Join(dir, planFile), append(plan, '\n')); err != nil {
		return err
	}
	return create(filepath.Join(dir, scenarioFile), j.Scenario.Source)
}

func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Hosts returns what the flags --cluster, --kafka and --image choose: one host for each version.
func Hosts(ctx context.Context, kind string, versions []string, image string, note func(string)) ([]clusters.Host, error) {
	hosts := []clusters.Host{{Kind: clusters.Docker, Image: image}}
	if len(versions) > 0 {
		hosts = nil
	}
	for _, asked := range versions {
		version, err := clusters.Version(asked)
		if err != nil && image == "" {
			return nil, exit.With(exit.BadInput, err)
		}
		if host := (clusters.Host{Kind: clusters.Docker, Kafka: cmp.Or(version, asked), Image: image}); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	specific := len(versions) > 0 || image != ""
	switch kind = strings.ToLower(kind); {
	case image != "" && len(hosts) > 1:
		return nil, exit.Usage("--image holds one version of Kafka, and --kafka names %d; leave one of them out", len(hosts))
	case kind == clusters.Embedded && specific:
		return nil, exit.Usage("the embedded cluster is not Kafka, so --kafka and --image mean nothing to it; use --cluster docker")
	case kind == clusters.Embedded:
		return []clusters.Host{{Kind: clusters.Embedded}}, nil
	case kind != clusters.Docker && kind != "auto":
		return nil, exit.Usage("--cluster %s is not known; use auto, docker or embedded, or external with --bootstrap", nearest.Quote(kind))
	}
	err := clusters.FindDocker(ctx)
	if err == nil || ctx.Err() != nil || kind == clusters.Docker || specific {
		return hosts, err
	}
	note(fmt.Sprintf("no Docker daemon answers, so this runs on the %s cluster, which tests clients and not brokers", clusters.Embedded))
	return []clusters.Host{{Kind: clusters.Embedded}}, nil
}
