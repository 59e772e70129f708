package nemesis

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// aimTimeout bounds the wait for a role to be filled, for a request to hit, for the workload's next
	// send, and for a fault's first moment once the duration has passed.
	aimTimeout = 15 * time.Second
	// returnTimeout bounds the wait for a broker that another fault has taken down.
	returnTimeout = time.Minute
	// recoveryTimeout bounds the wait for the cluster to recover.
	recoveryTimeout = 2 * time.Minute
)

// Env is what a plan is run against.
type Env struct {
	Cluster *clusters.Cluster
	// Topics are all those of the run. Roles and topology faults mean the first.
	Topics   []string
	Setup    Setup
	Workload Workload
	History  *history.Writer
	// Progress counts the workload's sends, their acknowledgements and their effects. It is nil if
	// there is no workload.
	Progress func() (sent, acked, processed int64)
	// Secrets fills in the variables of a command, and masks what it prints.
	Secrets *secret.Set
	// Note is told of each firing and its proof.
	Note func(string)
}

// Nemesis runs one plan, and samples leaders and the controller until Finish.
type Nemesis struct {
	Env
	plan    Plan
	firings atomic.Uint64
	watcher *watcher
	// nextRepair is closed, and replaced, by each repair.
	nextRepair atomic.Pointer[chan struct{}]
	// failedRepair is the first repair that failed. Nothing fires after it.
	failedRepair atomic.Pointer[error]
	// written holds the partitionID of each partition that has been seen with a record.
	written sync.Map
}

// Start begins sampling. Nothing breaks before Run.
func Start(ctx context.Context, plan Plan, env Env) *Nemesis {
	n := &Nemesis{Env: env, plan: plan, watcher: watch(ctx, env)}
	n.nextRepair.Store(new(make(chan struct{})))
	return n
}

// Finish follows Run. It waits until the cluster is healthy, or says why it is not, and ends the sampling.
func (n *Nemesis) Finish(ctx context.Context) error {
	err := n.Cluster.AwaitHealthy(ctx, recoveryTimeout)
	n.watcher.close()
	if err == nil {
		n.watcher.recovered(len(n.watcher.repaired))
	} else if failure := n.failedRepair.Load(); failure != nil {
		return fmt.Errorf("%w; %w", *failure, err)
	}
	return err
}

// Run fires the faults. It returns when the duration has passed, every fault has had its turn and every
// firing is repaired, or when ctx ends, which leaves the cluster broken.
func (n *Nemesis) Run(ctx context.Context) {
	start := time.Now()
	var faults sync.WaitGroup
	for index := range n.plan.Faults {
		faults.Go(func() { n.fireAll(ctx, index, start) })
	}
	wait.For(ctx, n.Setup.Duration)
	faults.Wait()
}

// fireAll fires one fault of the plan at each of its times, but for those that pass while it is still on.
func (n *Nemesis) fireAll(ctx context.Context, index int, start time.Time) {
	planned := n.plan.Faults[index]
	rng := rand.New(rand.NewPCG(planned.Draw, 0))
	var busyUntil, overtime time.Duration
	turn := 0
	for _, due := range planned.Times {
		if due < busyUntil {
			continue
		}
		if !wait.For(ctx, due-time.Since(start)) {
			return
		}
		f := &firing{Nemesis: n, Fault: planned.Fault, index: index, turn: turn, rng: rng}
		if len(planned.Mix) > 0 {
			err := n.Cluster.AwaitHealthy(ctx, recoveryTimeout)
			if err != nil || turn > 0 && time.Since(start) >= n.Setup.Duration {
				break
			}
			f.Fault = planned.Mix[turn%len(planned.Mix)]
		}
		limit := n.Setup.Duration - time.Since(start)
		if turn == 0 { // on a busy machine the moment comes late, and the load waits for it
			limit = max(limit, 0) + aimTimeout
		}
		if !n.awaitMoment(ctx, planned.When, limit) || n.failedRepair.Load() != nil {
			break
		}
		took := f.run(ctx)
		if turn == 0 {
			overtime = took
		}
		busyUntil = time.Since(start)
		turn++
	}
	// The load that was planned to follow a change must follow it, however long the change took to make.
	wait.For(ctx, n.Setup.Duration+overtime-time.Since(start))
}
