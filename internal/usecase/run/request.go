package run

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Request is how the user wants scenarios to be run. None of its functions may be nil.
type Request struct {
	// Cluster is a kind of cluster. Empty means [clusters.Auto].
	Cluster string
	// Kafka holds versions as the user wrote them.
	Kafka    []string
	Image    string
	External connection.Flags
	// Kubernetes is as in [clusters.Choice].
	Kubernetes clusters.OpenNamespace
	Seed       int64
	scenarios.Options
	// Jobs is the most runs at once. Zero leaves that to [Request.Limits].
	Jobs int

	// Confirm shows the user what a job would do outside Ordeal's own clusters, and returns an error
	// unless they agree.
	Confirm func(intent string) error
	// Note and Status become the [Runner]'s.
	Note, Status func(string)
}

// Hosts returns one host for each version of Kafka that was asked for. Where Ordeal would be a guest, it gets the
// user's consent.
func (r Request) Hosts(ctx context.Context) ([]clusters.Host, error) {
	choice := clusters.Choice{
		Cluster: cmp.Or(r.Cluster, clusters.Auto), Kafka: r.Kafka, Image: r.Image, Kubernetes: r.Kubernetes,
	}
	if r.External != (connection.Flags{}) {
		choice.Remote = r.External.Remote
	}
	hosts, err := clusters.Choose(ctx, choice, r.Note)
	if _, isUsage := errors.AsType[*clusters.UsageError](err); isUsage {
		return nil, exit.With(exit.BadInput, err)
	}
	if err == nil && hosts[0].Guest() {
		err = r.Confirm(hosts[0].Namespace.Intent())
	}
	return hosts, err
}

// Host is Hosts for a command that runs on one.
func (r Request) Host(ctx context.Context) (clusters.Host, error) {
	if len(r.Kafka) > 1 {
		return clusters.Host{}, exit.Usage("this command takes one version of Kafka; verify takes a list")
	}
	hosts, err := r.Hosts(ctx)
	if err != nil {
		return clusters.Host{}, err
	}
	return hosts[0], nil
}

// Job loads a scenario by its name or path, plans it, and gets the user's consent.
func (r Request) Job(ctx context.Context, nameOrPath string) (*Job, error) {
	scenario, err := scenarios.Load(nameOrPath, r.Options)
	if err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	host, err := r.Host(ctx)
	if err != nil {
		return nil, err
	}
	job, err := NewJob(scenario, r.Options, host, r.Seed)
	if err != nil {
		return nil, exit.Usage("%s cannot run on this %s cluster with these clients: %w", scenario.Name, host.Kind, err)
	}
	return job, r.Consent(UntrustedPrograms(nameOrPath, scenario), job)
}

// Runner returns a runner that does not log each fault. The caller must close it.
func (r Request) Runner() *Runner {
	return &Runner{Note: r.Note, Fault: func(string) {}, Status: r.Status, Credentials: r.credentials()}
}

// Mask returns err without the secrets of the environment and of the external cluster in its text.
func (r Request) Mask(err error) error {
	if err == nil {
		return nil
	}
	secrets := secret.New(os.Environ(), nil)
	secrets.Learn(r.credentials())
	return masked(err, secrets)
}

// credentials returns all that the user gave to reach an external cluster, for the secrets in it.
func (r Request) credentials() []secret.Text {
	texts := []secret.Text{{Value: r.External.Bootstrap}, {Name: "--sasl-password", Value: r.External.Password}}
	if r.External.File == "" {
		return texts
	}
	file, _ := properties.Read(r.External.File) // Hosts reports the error
	for _, property := range file {
		texts = append(texts, secret.Text{Name: property.Name, Value: property.Value})
	}
	return texts
}
