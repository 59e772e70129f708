package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

func (a *app) audit() *cobra.Command {
	var f runFlags
	var r audit.Request
	c := &cobra.Command{
		Use: "audit --producer FILE --consumer FILE", Short: "Put your clients' properties on trial; the exit code is their verdict", Args: cobra.NoArgs,
		Long: "A file has Java's names, librdkafka's, or Spring Boot's, as properties or YAML. Its bootstrap.servers are never contacted.",
		Example: "  ordeal audit --producer producer.properties --consumer consumer.properties\n" +
			"  ordeal audit --producer application.yml --consumer application.yml --delivery exactly-once --deduplicate",
		RunE: func(c *cobra.Command, _ []string) error {
			if r.Producer == "" || r.Consumer == "" {
				return exit.Usage("audit needs --producer FILE and --consumer FILE; one file may be both, and an empty one stands for the defaults")
			}
			if strings.EqualFold(f.cluster, clusters.External) {
				return exit.Usage("an audit breaks brokers, so it runs on a cluster of its own; use --cluster docker")
			}
			r.Client = f.Client
			trial, err := audit.New(r)
			if err != nil {
				return exit.With(exit.BadInput, err)
			}
			host, err := f.host(c.Context(), a)
			if err != nil {
				return err
			}
			dir, err := run.Folder(f.out, "audit", audit.Files)
			if err != nil {
				return err
			}
			runner := a.runner(true)
			result, err := trial.Run(c.Context(), runner, host, f.seed, dir)
			if err = errors.Join(err, runner.Close()); result == nil {
				return err
			}
			return errors.Join(err, a.verdictWith(result, filepath.Join(dir, "report.html"), "audit", trial.Report, trial.Report.Text(dir)))
		},
	}
	f.addCluster(c, "the version of Kafka", "the run folder")
	f.addSeed(c)
	flags := c.Flags()
	flags.Lookup("cluster").Usage = "docker, embedded, or auto: docker if a daemon answers"
	flags.Lookup("client").Usage += " (default java, or librdkafka if the names are its)"
	flags.StringVar(&r.Producer, "producer", "", "the producer's `FILE`")
	flags.StringVar(&r.Consumer, "consumer", "", "the consumer's `FILE`")
	flags.StringVar(&r.Topic, "topic", "", "a `FILE` of the topic's settings, with partitions and replication.factor")
	flags.StringVar(&r.Profile, "profile", "", "the Spring profiles that are deployed, with commas between")
	flags.StringVar(&r.Claim.Delivery, "delivery", "at-least-once", strings.Join(checker.Deliveries(), ", "))
	flags.StringVar(&r.Claim.Order, "order", "key", strings.Join(checker.Orders(), ", "))
	flags.IntVar(&r.Replicas, "replicas", 0, "the topic's replication factor (default 3)")
	flags.StringVar(&r.Commit, "commit", "", "when auto-commit is off: after-processing (the default), before-processing or in-sink")
	flags.StringVar(&r.Processing, "processing", "", "inline (the default), pool or keyed-pool")
	flags.BoolVar(&r.Deduplicate, "deduplicate", false, "the service drops a record whose id it has seen")
	flags.BoolVar(&r.Keyless, "keyless", false, "its records have no Kafka key")
	flags.BoolVar(&r.AddPartitions, "add-partitions", false, "its topic may gain partitions under load")
	flags.StringSliceVar(&r.Ignore, "ignore", nil, "properties that cannot be modelled, and that you know not to matter")
	flags.BoolVar(&r.Imitate, "imitate", false, "use the built-in client with the library's settings, and build no driver")
	complete(c, "delivery", checker.Deliveries()...)
	complete(c, "order", checker.Orders()...)
	return c
}
