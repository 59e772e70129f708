package main

import (
	"context"
	"math/rand/v2"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// runFlags are those that the commands which make runs share. A command offers some groups of them.
type runFlags struct {
	cluster, image, out string
	kafka               []string
	seed                int64
	yes                 bool
	remote              connection.Flags
	scenarios.Options
}

// addCluster offers the choice of a cluster that Ordeal starts, and --out.
func (f *runFlags) addCluster(c *cobra.Command, kafka, out string) {
	flags := c.Flags()
	flags.StringVar(&f.cluster, "cluster", "auto", "docker, embedded, external, or auto: docker if a daemon answers")
	flags.StringSliceVar(&f.kafka, "kafka", nil, kafka+" (default "+clusters.DefaultKafka+")")
	flags.StringVar(&f.image, "image", "", "an image with java on its PATH and Kafka's jars in /opt/kafka/libs")
	flags.StringVar(&f.out, "out", "", out+" (default a new one in ordeal-runs)")
	flags.StringVar(&f.Client, "client", "", "the client library, as `NAME[@VERSION]`: "+strings.Join(drivers.Names(), ", "))
	complete(c, "cluster", "auto", clusters.Docker, clusters.Embedded, clusters.External)
	complete(c, "client", drivers.Names()...)
	c.PreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("seed") {
			f.seed = 1 + rand.Int64N(999_999)
		}
		if flags.Changed("duration") && f.Duration <= 0 {
			return exit.Usage("--duration must be above zero, such as 30s")
		}
		if _, err := drivers.Parse(f.Client); err != nil && flags.Changed("client") {
			return exit.Usage("--client: %w", err)
		}
		return nil
	}
}

func complete(c *cobra.Command, flag string, words ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (f *runFlags) addSeed(c *cobra.Command) {
	c.Flags().Int64Var(&f.seed, "seed", 0, "fixes keys, fault times and choices, not the timing of brokers (default random)")
}

// addExternal offers the user's own cluster.
func (f *runFlags) addExternal(c *cobra.Command) {
	flags, r := c.Flags(), &f.remote
	flags.BoolVar(&f.yes, "yes", false, "do not ask before using an external cluster, or a run folder's commands")
	flags.StringVar(&r.Bootstrap, "bootstrap", "", "an external cluster's `HOST:PORT`, or several with commas between")
	flags.StringVar(&r.File, "client-properties", "", "a client.properties `FILE` with its TLS and SASL settings")
	flags.BoolVar(&r.TLS, "tls", false, "connect to it with TLS")
	flags.StringVar(&r.CA, "tls-ca", "", "a PEM `FILE` of the authorities to trust (default the system's)")
	flags.StringVar(&r.Certificate, "tls-cert", "", "a PEM `FILE` of the client's certificate, for mutual TLS")
	flags.StringVar(&r.Key, "tls-key", "", "a PEM `FILE` of its key")
	flags.StringVar(&r.Mechanism, "sasl-mechanism", "", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	flags.StringVar(&r.User, "sasl-user", "", "the SASL user")
	flags.StringVar(&r.Password, "sasl-password", "", "its password; $"+child.PasswordVariable+" keeps it out of the process list")
}

// add offers all, for a command that takes scenarios.
func (f *runFlags) add(c *cobra.Command, kafka, out string) {
	f.addCluster(c, kafka, out)
	f.addSeed(c)
	f.addExternal(c)
	c.Flags().DurationVar(&f.Duration, "duration", 0, "how long the load lasts; the faults' times move with it (default the scenario's)")
	c.Flags().BoolVar(&f.Fixed, "fixed", false, "lay the scenario's fix over it")
	c.ValidArgsFunction = completeScenario
}

func (f *runFlags) hosts(ctx context.Context, a *app) ([]clusters.Host, error) {
	switch external := strings.EqualFold(f.cluster, clusters.External); {
	case !external && f.remote != connection.Flags{}:
		return nil, exit.Usage("--bootstrap, --client-properties and the flags of TLS and SASL need --cluster external")
	case !external:
		return run.Hosts(ctx, f.cluster, f.kafka, f.image, a.console.Note)
	case len(f.kafka) > 0 || f.image != "":
		return nil, exit.Usage("an external cluster runs the Kafka that it has, so --kafka and --image mean nothing to it")
	}
	if f.remote.File != "" {
		file, _ := properties.Read(f.remote.File) // Remote reports the error
		for _, p := range file {
			a.given = append(a.given, secret.Text{Name: p.Name, Value: p.Value})
		}
	}
	remote, err := f.remote.Remote()
	return []clusters.Host{{Kind: clusters.External, Remote: remote}}, exit.With(exit.BadInput, err)
}

func (f *runFlags) host(ctx context.Context, a *app) (clusters.Host, error) {
	if len(f.kafka) > 1 {
		return clusters.Host{}, exit.Usage("this command takes one version of Kafka; verify takes a list")
	}
	hosts, err := f.hosts(ctx, a)
	if err != nil {
		return clusters.Host{}, err
	}
	return hosts[0], nil
}
