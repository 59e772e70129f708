package ordeal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Options are the flags of `ordeal run`. The zero value runs a scenario as it is written, on real
// Kafka if a Docker daemon answers, and otherwise on the embedded cluster.
type Options struct {
	// Cluster is "docker", "embedded", "external", "kubernetes" or "auto". The embedded cluster has no
	// replication: it tests clients, not brokers.
	Cluster string
	// Kafka is a version such as "4.0.1", or a release line such as "4.0".
	Kafka string
	// Image names another image of Kafka.
	Image string
	// External says how to reach the cluster, if that is "external". Such a run needs Confirm.
	External External
	// Kubernetes finds the namespace, if the cluster is "kubernetes". It is the Open of a Target of package
	// clusters/kubernetes, which only a program that imports it has to compile. Such a run needs Confirm.
	Kubernetes clusters.OpenNamespace
	// Client is the client library, as NAME, NAME@VERSION or exec:PATH. The default is the built-in client.
	Client string

	// Seed fixes keys, fault times and targets, but not the timing of brokers. Zero is a seed like any other.
	Seed int64
	// Duration, unless it is zero, replaces the scenario's. The faults' times move with it.
	Duration time.Duration
	// Fixed applies the scenario's fix.
	Fixed bool
	// Out is the run folder, which must not hold a run already. The default is a new one in ordeal-runs.
	Out string

	// Confirm is shown what the run would do before it uses an external cluster, or the programs of a
	// scenario that lies in a run folder. It returns nil to go on. Without it, such a run is refused.
	Confirm func(intent string) error
	// Log, if set, is told of slow steps and of each fault. Status, if set, is told how far the run is,
	// several times a second. Both may be called from several goroutines at once, until Run returns.
	Log, Status func(line string)
}

// External holds the addresses and credentials of a cluster that Ordeal did not start.
type External = connection.Flags

// Run runs a scenario, given by its name in the catalogue or by the path of its file.
//
// A broken claim is a result, not an error: look at [Result.Passed]. An error means bad input, a
// cancelled context, or a harness or cluster that could not run. If a history had been begun by then,
// its result comes with the error, and may prove a violation all the same.
func Run(ctx context.Context, scenario string, options Options) (*Result, error) {
	if options.Duration < 0 {
		return nil, errors.New("the duration must not be negative")
	}
	request := options.request()
	job, err := request.Job(ctx, scenario)
	if err != nil {
		return nil, request.Mask(err)
	}
	checked, dir, err := request.RunOnce(ctx, job, options.Out)
	if checked == nil {
		return nil, request.Mask(err)
	}
	return &Result{Result: checked, Dir: dir, Report: run.ReportPath(dir)}, request.Mask(err)
}

func (o Options) request() run.Request {
	request := run.Request{
		Cluster:    o.Cluster,
		Image:      o.Image,
		External:   o.External,
		Kubernetes: o.Kubernetes,
		Seed:       o.Seed,
		Options:    scenarios.Options{Fixed: o.Fixed, Duration: o.Duration, Client: o.Client},
		Confirm:    o.Confirm,
		Note:       orDiscard(o.Log),
		Status:     orDiscard(o.Status),
	}
	if o.Kafka != "" {
		request.Kafka = []string{o.Kafka}
	}
	if o.Confirm == nil {
		request.Confirm = func(intent string) error {
			return fmt.Errorf("nothing was run; set Options.Confirm to agree to this:\n%s", intent)
		}
	}
	return request
}

func orDiscard(log func(string)) func(string) {
	if log == nil {
		return func(string) {}
	}
	return log
}
