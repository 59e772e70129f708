package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) audit() *cobra.Command {
	var f runFlags
	var request audit.Request
	var producers, consumers pathList
	c := &cobra.Command{
		Use:   "audit --producer FILE --consumer FILE",
		Short: "Test your clients' properties under faults; the exit code is their verdict",
		Long: "A file has Java's names, librdkafka's, or a framework's, as properties or YAML.\n" +
			"Its bootstrap.servers are never contacted.",
		Example: `  ordeal audit --producer producer.properties --consumer consumer.properties --topic topic.properties
  ordeal audit --producer application.yml --consumer application.yml --delivery exactly-once --commit transactional
  ordeal audit --producer orders.properties --producer librdkafka=billing.conf --consumer shipping.properties`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if len(producers) == 0 || len(consumers) == 0 || producers[0] == "" || consumers[0] == "" {
				return exit.Usage("audit needs --producer FILE and --consumer FILE; " +
					"one file may be both, and an empty one stands for the defaults")
			}
			if f.isShared() {
				return exit.Usage("an audit breaks brokers, so it runs on a cluster of its own; use --cluster docker")
			}
			request.Client = f.Client
			request.Producer, request.MoreProducers = producers[0], producers[1:]
			request.Consumer, request.MoreConsumers = consumers[0], consumers[1:]
			return a.runAudit(c.Context(), request, f)
		},
	}
	a.addRunFlags(c, &f, "the run folder")
	f.addSeed(c)
	c.Flags().Var(&producers, "producer", "a producer's `FILE`, or LIBRARY=FILE; repeat it for each writer")
	c.Flags().Var(&consumers, "consumer", "a consumer's `FILE`, or LIBRARY=FILE; repeat it for each reader")
	f.addYes(c)
	addAuditFlags(c, &request)
	return c
}

func addAuditFlags(c *cobra.Command, r *audit.Request) {
	flags := c.Flags()
	flags.Lookup("cluster").Usage =
		"docker, kubernetes, embedded, or auto (the default): real Kafka if a Docker daemon answers"
	flags.Lookup("client").Usage = libraryUsage() + " (default java, or librdkafka if the names are its)"
	flags.StringVar(&r.Topic, "topic", "", "a `FILE` of the topic's settings, with partitions and replication.factor")
	flags.StringVar(&r.Profile, "profile", "", "the framework's profiles that are deployed, with commas between")
	flags.StringSliceVar(&r.Channels, "channel", nil,
		"the channels, bindings or prefixes to judge; the default is the weakest of each role")
	flags.StringVar(&r.Claim.Delivery, "delivery", "at-least-once", strings.Join(checker.Deliveries(), ", "))
	flags.StringVar(&r.Claim.Order, "order", "key", strings.Join(checker.Orders(), ", "))
	flags.IntVar(&r.Replicas, "replicas", 0, "the topic's replication factor (default 3)")
	flags.IntVar(&r.MinISR, "min-insync-replicas", 0, "the topic's min.insync.replicas (default 1, as in Kafka)")
	flags.StringVar(&r.Commit, "commit", "",
		"when auto-commit is off: after-processing (the default), before-processing, in-sink or transactional")
	flags.StringVar(&r.OnFailure, "on-failure", "",
		"what the service does with a record that keeps failing: pause (the default) or skip")
	flags.StringVar(&r.Processing, "processing", "", "inline (the default), pool or keyed-pool")
	flags.BoolVar(&r.Deduplicate, "deduplicate", false, "the service drops a record whose id it has seen")
	flags.BoolVar(&r.Keyless, "keyless", false, "its records have no Kafka key")
	flags.BoolVar(&r.AddPartitions, "add-partitions", false, "its topic may gain partitions under load")
	flags.StringSliceVar(&r.Ignore, "ignore", nil,
		"the exact `NAME` of a property that cannot be modelled, and that you know not to matter")
	flags.BoolVar(&r.Imitate, "imitate", false,
		"use the built-in client with the library's settings, and build no driver")
	complete(c, "commit", "after-processing", "before-processing", "in-sink", "transactional")
	complete(c, "on-failure", "pause", "skip")
	complete(c, "delivery", checker.Deliveries()...)
	complete(c, "order", checker.Orders()...)
}

func (a *app) runAudit(ctx context.Context, request audit.Request, f runFlags) error {
	job, err := audit.Open(ctx, request, f.Note)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return exit.With(exit.BadInput, err)
	}
	host, err := f.Host(ctx)
	if err != nil {
		return err
	}
	dir, err := run.Folder(f.out, "audit", audit.Files)
	if err != nil {
		return err
	}
	runner := f.Runner()
	runner.Fault = f.Note
	result, err := job.Run(ctx, runner, host, f.Seed, dir)
	err = errors.Join(err, runner.Close())
	if result == nil {
		return err
	}
	stored, unread := reports.ReadAudit(dir)
	if unread != nil { // The audit stopped before it had an answer.
		return errors.Join(err, a.verdictWith(result, run.ReportPath(dir), "audit", job.Report, job.Report.Text(dir)))
	}
	stored.First = result
	err = errors.Join(err, a.auditVerdict(stored, run.IndexPath(dir)))
	if a.json {
		return err
	}
	return errors.Join(err, a.answer(nil, "\n"+job.Report.Text(dir)))
}

// auditVerdict is verdict for an audit.
func (a *app) auditVerdict(stored *reports.Audit, page string) error {
	if a.json {
		return a.verdictWith(stored.First, page, "audit", stored.JSON, "")
	}
	a.console.Clear()
	a.code = exit.OfVerdict(stored.First.Verdict)
	a.answered = true
	return reports.WriteAuditVerdict(a.stdout, stored, page, console.Color(a.stdout))
}
