package main

import (
	"cmp"
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/scan"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

const maxScanPartitions = 1_000_000

// A scan's heap only grows and has few pointers, so collections are cheap, and Go's default would let garbage double
// the memory. Fetches make far more garbage than dumps do.
const (
	dumpGCPercent = 10
	liveGCPercent = 50
)

type scanFlags struct {
	scan.Request
	cluster                     runFlags
	since, until, out, scenario string
}

func (a *app) scan() *cobra.Command {
	var f scanFlags
	c := &cobra.Command{
		Use:   "scan [DUMP...]",
		Short: "Check a topic of your own, or a dump of it, by its records' ids and sequence numbers",
		Long: "DUMP is the output of `kcat -J` or kafka-console-consumer: plain, gzip or zstd, or - for stdin.\n" +
			"--bootstrap and --topic read a live topic. That joins no group, and commits and creates nothing.",
		Example: `  ordeal scan orders.json --id-path '$.event_id' --seq-path '$.seq'
  ordeal scan --bootstrap HOST:PORT --topic orders --since 2h --id-header event-id --against enriched`,
		RunE: func(c *cobra.Command, files []string) error {
			a.mask = f.cluster.Mask
			f.Files = files
			f.Stdin = c.InOrStdin()
			f.Connection = f.cluster.External
			f.Status = a.console.Status
			if err := f.validate(c.Flags()); err != nil {
				return err
			}
			percent := liveGCPercent
			if len(files) > 0 {
				percent = dumpGCPercent
			}
			if os.Getenv("GOGC") == "" {
				defer debug.SetGCPercent(debug.SetGCPercent(percent))
			}
			var result *topiccheck.Result
			err := interruptible(c.Context(), func() (err error) {
				result, err = scan.Run(c.Context(), f.Request)
				return err
			})
			if err != nil {
				return err
			}
			return a.scanVerdict(result, f.out, f.scenario)
		},
	}
	f.add(c)
	return c
}

func (f *scanFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.Fields.IDPath, "id-path", "", "the `PATH` of a record's id in its JSON value, as in $.event_id")
	flags.StringVar(&f.Fields.IDHeader, "id-header", "", "the `NAME` of the header that has the id")
	flags.StringVar(&f.Fields.SeqPath, "seq-path", "", "the `PATH` of the number that counts up by one for each key")
	flags.StringVar(&f.Fields.SeqHeader, "seq-header", "", "the `NAME` of the header that has that number")
	flags.StringVar(&f.Fields.KeyPath, "key-path", "", "the `PATH` of what the numbers count for (default the key)")
	flags.StringVar(&f.Topic, "topic", "", "the live topic to read, or the one to take from a dump of several")
	flags.StringVar(&f.since, "since", "", "the `TIME` to start at, as in 2h, 3d or 2026-01-31T23:00:00Z")
	flags.StringVar(&f.until, "until", "", "the `TIME` to stop before")
	flags.StringVar(&f.Against, "against", "", "the `OUTPUT` to reconcile by id: a topic with --bootstrap, else a dump")
	flags.StringVar(&f.AgainstFields.IDPath, "against-id-path", "", "the `PATH` of the id there (default the input's)")
	flags.StringVar(&f.AgainstFields.IDHeader, "against-id-header", "", "the `NAME` of its header there")
	flags.BoolVar(&f.NoHeaders, "no-headers", false,
		"the console consumer printed no headers: read a field such as user:1 as the key")
	flags.BoolVar(&f.Compacted, "compacted", false,
		"the topics are compacted: excuse what the cleaner may have removed")
	flags.IntVar(&f.Partitions, "partitions", 0, "say how many keys would move if the topic had `N` partitions")
	flags.IntVar(&f.Examples, "examples", 20, "keep `N` examples of each anomaly, for the JSON and the page")
	flags.StringVar(&f.Claim.Delivery, "delivery", "",
		strings.Join(checker.Deliveries(), ", ")+" (default at-least-once, which allows repeats)")
	flags.StringVar(&f.Claim.Order, "order", "", "none, partition or key (default key)")
	flags.StringSliceVar(&f.Claim.Allow, "allow", nil, "anomalies to allow, whatever the claim says")
	flags.StringSliceVar(&f.Claim.Forbid, "forbid", nil, "anomalies to forbid, whatever the claim says")
	flags.StringVar(&f.out, "out", "", "a folder to write result.json and report.html to")
	flags.StringVar(&f.scenario, "scenario", "",
		"write a scenario with this topic's shape, and none of its data, to `FILE`")
	f.cluster.addExternal(c)
	// A scan only reads, so it asks nothing. It takes these two so that a run's connection flags can be pasted.
	flags.StringVar(&f.cluster.Cluster, "cluster", "", "")
	flags.Lookup("cluster").Hidden = true
	flags.Lookup("yes").Hidden = true
	complete(c, "delivery", checker.Deliveries()...)
	complete(c, "order", checker.Orders()...)
	complete(c, "allow", topiccheck.Kinds()...)
	complete(c, "forbid", topiccheck.Kinds()...)
}

// validate finds what it can before the topic is read, which may take minutes.
func (f *scanFlags) validate(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" { // as after a variable that is not set
			err = exit.Usage("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	now := time.Now()
	instant := func(flag, text string) time.Time {
		t, unread := scan.ParseInstant(text, now)
		if unread != nil && text != "" {
			err = cmp.Or(err, exit.Usage("--%s: %w", flag, unread))
		}
		return t
	}
	f.Window = topiccheck.Window{Since: instant("since", f.since), Until: instant("until", f.until)}
	_, absent := os.Lstat(f.scenario)
	switch {
	case err != nil:
	case f.cluster.Cluster != "" && !f.cluster.isShared():
		err = exit.Usage("a scan reads only your own cluster; leave --cluster out")
	case flags.Changed("partitions") && (f.Partitions < 1 || f.Partitions > maxScanPartitions):
		err = exit.Usage("--partitions must be from 1 to %d", maxScanPartitions)
	case f.Examples < 1:
		err = exit.Usage("--examples must be 1 or more")
	case absent == nil:
		err = exit.Usage("%s exists, and --scenario never overwrites; name another file", f.scenario)
	case f.out != "":
		_, err = run.Folder(f.out, "", run.ReportFiles)
	}
	return err
}

// scanVerdict writes the files that were asked for, and prints the result even if they cannot be written.
func (a *app) scanVerdict(r *topiccheck.Result, out, scenario string) error {
	var report string
	var unreported, unwritten error
	if out != "" {
		if unreported = reports.WriteScan(out, r); unreported == nil {
			report = run.ReportPath(out)
		}
	}
	if scenario != "" {
		text, err := scan.Scenario(r)
		if err == nil {
			err = writeNew(scenario, text)
		}
		if err != nil {
			unwritten = exit.Usage("write the scenario: %w", err)
			scenario = ""
		}
	}
	a.console.Clear()
	a.code = exit.OfVerdict(r.Verdict)
	a.answered = true
	if a.json {
		return errors.Join(unreported, unwritten, reports.WriteScanJSON(a.stdout, r))
	}
	return errors.Join(unreported, unwritten,
		reports.WriteScanVerdict(a.stdout, r, report, scenario, console.Color(a.stdout)))
}
