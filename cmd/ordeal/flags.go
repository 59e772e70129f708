package main

import (
	"cmp"
	"math/rand/v2"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/child"
)

const maxRandomSeed = 999_999

// runFlags are those that the commands which make runs share. A command offers some groups of them.
type runFlags struct {
	run.Request
	out string
	yes bool
	// severalClients says that --client takes a list.
	severalClients bool
	// fromRun says that a run folder gives the defaults.
	fromRun    bool
	kubernetes kubernetesFlags
	shards     shardFlags
}

// clients returns one empty name if --client is not given. A driver's path may have a comma, so it stands alone.
func (f *runFlags) clients() []string {
	if !f.severalClients || drivers.Client(f.Client).IsExec() {
		return []string{f.Client}
	}
	return strings.Split(f.Client, ",")
}

// addRunFlags offers the flags that all such commands have. outUsage says what --out names.
func (a *app) addRunFlags(c *cobra.Command, f *runFlags, outUsage string) {
	flags := c.Flags()
	flags.StringVar(&f.Cluster, "cluster", "",
		strings.Join(clusters.Kinds(), ", ")+", or auto (the default): real Kafka if a Docker daemon answers")
	flags.StringSliceVar(&f.Kafka, "kafka", nil, "the version of Kafka (default "+clusters.DefaultKafka+")")
	flags.StringVar(&f.Image, "image", "", "an image with java on its PATH and Kafka's jars in /opt/kafka/libs")
	flags.StringVar(&f.out, "out", "", outUsage+" (default a new one in ordeal-runs)")
	usage := libraryUsage()
	if f.severalClients {
		usage += "; several, with commas between, take turns"
	}
	flags.StringVar(&f.Client, "client", "", usage+"; or exec:PATH for your own driver")
	f.kubernetes.add(c)
	complete(c, "cluster", append(clusters.Kinds(), clusters.Auto)...)
	complete(c, "client", drivers.Names()...)

	c.PreRunE = func(c *cobra.Command, _ []string) error {
		f.Note = a.console.Note
		f.Status = a.console.Status
		f.Confirm = func(intent string) error { return a.confirm(c.Context(), intent, f.yes) }
		f.Kubernetes = f.kubernetes.open
		a.mask = f.Mask
		if !flags.Changed("seed") {
			f.Seed = 1 + rand.Int64N(maxRandomSeed)
		}
		return cmp.Or(f.validate(flags.Changed), f.kubernetes.validate(c, f.Cluster, f.fromRun),
			f.shards.validate(c, f))
	}
}

func libraryUsage() string {
	return "the client library, as `NAME[@VERSION]`: " + strings.Join(drivers.Names(), ", ")
}

// validate refuses a value that was given, and that would be taken for the default.
func (f *runFlags) validate(given func(flag string) bool) error {
	if given("cluster") && f.Cluster == "" {
		return exit.Usage("--cluster is empty; use %s or auto", strings.Join(clusters.Kinds(), ", "))
	}
	if given("duration") && f.Duration <= 0 {
		return exit.Usage("--duration must be above zero, such as 30s")
	}
	if given("jobs") && f.Jobs < 1 {
		return exit.Usage("--jobs must be 1 or more")
	}
	for _, client := range f.clients() {
		if _, err := drivers.Parse(client); err != nil && given("client") {
			return exit.Usage("--client: %w", err)
		}
	}
	return nil
}

// addScenarioFlags offers all, for a command that takes scenarios.
func (a *app) addScenarioFlags(c *cobra.Command, f *runFlags, outUsage string) {
	a.addRunFlags(c, f, outUsage)
	f.addSeed(c)
	f.addExternal(c)
	c.Flags().DurationVar(&f.Duration, "duration", 0,
		"how long the load lasts; the faults' times move with it (default the scenario's)")
	c.Flags().BoolVar(&f.Fixed, "fixed", false, "apply the scenario's fix")
	c.ValidArgsFunction = completeScenario
}

// addStoredRunFlags offers the flags of a command that takes a run folder.
func (a *app) addStoredRunFlags(c *cobra.Command, f *runFlags, outUsage string) {
	a.addRunFlags(c, f, outUsage)
	f.addExternal(c)
	f.fromRun = true
	const asBefore = " (default the run's)"
	c.Flags().Lookup("cluster").Usage = strings.Join(clusters.Kinds(), ", ") + " or auto" + asBefore
	c.Flags().Lookup("kafka").Usage = "the version of Kafka" + asBefore
	c.Flags().Lookup("client").Usage += asBefore
}

func (f *runFlags) addSeed(c *cobra.Command) {
	c.Flags().Int64Var(&f.Seed, "seed", 0,
		"fixes keys, fault times and choices, not the timing of brokers (default random)")
}

func (f *runFlags) addJobs(c *cobra.Command) {
	c.Flags().IntVar(&f.Jobs, "jobs", 0,
		"make at most `N` runs side by side (default from the cores and memory, and 1 on an external cluster)")
}

func (f *runFlags) addYes(c *cobra.Command) {
	c.Flags().BoolVar(&f.yes, "yes", false,
		"do not ask before using an external cluster, Kubernetes, or a run folder's programs")
}

// addExternal offers the user's own cluster.
func (f *runFlags) addExternal(c *cobra.Command) {
	flags := c.Flags()
	e := &f.External
	f.addYes(c)
	flags.StringVar(&e.Bootstrap, "bootstrap", "", "an external cluster's `HOST:PORT`, or several with commas between")
	flags.StringVar(&e.File, "client-properties", "", "a client.properties `FILE` with its TLS and SASL settings")
	flags.BoolVar(&e.TLS, "tls", false, "connect to it with TLS")
	flags.StringVar(&e.CA, "tls-ca", "", "a PEM `FILE` of the authorities to trust (default the system's)")
	flags.StringVar(&e.Certificate, "tls-cert", "", "a PEM `FILE` of the client's certificate, for mutual TLS")
	flags.StringVar(&e.Key, "tls-key", "", "a PEM `FILE` of its key")
	flags.StringVar(&e.Mechanism, "sasl-mechanism", "", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	flags.StringVar(&e.User, "sasl-user", "", "the SASL user")
	flags.StringVar(&e.Password, "sasl-password", "",
		"its password; $"+child.PasswordVariable+" keeps it out of the process list")
}

// isShared says whether --cluster names a cluster that is not Ordeal's own.
func (f *runFlags) isShared() bool {
	return clusters.Host{Kind: strings.ToLower(f.Cluster)}.Shared()
}

// complete offers words to the shell for a flag that exists.
func complete(c *cobra.Command, flag string, words ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
