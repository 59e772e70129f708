package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
)

// Task is a job with the place for its run.
type Task struct {
	Job *Job
	// Folder makes the run folder, when the run begins.
	Folder func() (string, error)
}

// Outcome is what became of a [Task].
type Outcome struct {
	// Index is the task's place in its list.
	Index int
	// Dir is empty if no folder was made.
	Dir string
	// Result is there whenever a history was begun, even beside an error.
	Result *checker.Result
	Err    error
	// Stopped says that the whole list had been stopped when the run ended. That may be the cause of Err.
	Stopped bool
	Took    time.Duration
}

// RunAll runs tasks, side by side within r.Limits. Whenever there is room, the first that fits begins. It calls ended,
// on the caller's goroutine, for each run that it began.
//
// All runs stop if ctx ends, if ended returns false, or if the machine cannot start or remove clusters. Only the last
// is an error. No run is under way when it returns.
func (r *Runner) RunAll(ctx context.Context, tasks []Task, ended func(Outcome) bool) error {
	r.schedule.limits = r.Limits
	r.schedule.limits.Runs = min(r.Limits.Runs, len(tasks))
	b := batch{schedule: &r.schedule, run: r.runTurn, status: r.Status}
	return b.runAll(ctx, tasks, ended)
}

// turn is one task's use of a slot.
type turn struct {
	Task
	slot *slot
	// shares says that other runs may be on its cluster.
	shares bool
	status func(string)
	// started is told how long the run took to get its load going, once it had the cluster.
	started func(time.Duration)
	// leave gives up the slot, and says whether the run went to its end with no problem. Only the first call counts.
	leave func(sound bool)
}

// batch is one call of RunAll.
type batch struct {
	schedule *schedule
	run      func(context.Context, turn) Outcome
	status   func(string)

	waiting []waitingTask
	board   statusBoard
	// changes holds what runs ask to have done to the schedule.
	changes  chan func()
	outcomes chan Outcome
	stop     context.CancelFunc
	err      error
}

type waitingTask struct {
	Task
	index  int
	demand demand
}

func (b *batch) runAll(ctx context.Context, tasks []Task, ended func(Outcome) bool) error {
	ctx, b.stop = context.WithCancel(ctx)
	defer b.stop()
	b.board.show = b.status
	b.changes = make(chan func())
	b.outcomes = make(chan Outcome)
	for i, task := range tasks {
		b.waiting = append(b.waiting, waitingTask{Task: task, index: i, demand: task.Job.demand()})
	}
	for b.beginAll(ctx); b.schedule.running > 0; b.beginAll(ctx) {
		select {
		case change := <-b.changes:
			change()
		case outcome := <-b.outcomes:
			b.schedule.end()
			if IsUnusable(outcome.Err) && ctx.Err() == nil {
				b.fail(outcome.Err)
			}
			outcome.Stopped = ctx.Err() != nil
			if !ended(outcome) {
				b.stop()
			}
		}
	}
	return b.err
}

// IsUnusable says whether an error means that no other run could start a cluster either.
func IsUnusable(err error) bool {
	_, unusable := errors.AsType[*clusters.UnusableError](err)
	return unusable
}

// beginAll begins each waiting task for which there is room.
func (b *batch) beginAll(ctx context.Context) {
	b.waiting = slices.DeleteFunc(b.waiting, func(task waitingTask) bool {
		if ctx.Err() != nil {
			return true
		}
		slot, evicted := b.schedule.admit(task.demand)
		for _, old := range evicted {
			b.fail(old.cluster.close())
		}
		if slot != nil {
			go b.runTask(ctx, task, slot)
		}
		return slot != nil
	})
}

func (b *batch) runTask(ctx context.Context, task waitingTask, slot *slot) {
	began := time.Now()
	hasLeft := false
	leave := func(sound bool) {
		if !hasLeft {
			hasLeft = true
			b.changes <- func() { b.vacate(slot, sound) }
		}
	}
	outcome := b.run(ctx, turn{
		Task:    task.Task,
		slot:    slot,
		shares:  task.demand.isolation == ownTopics && b.schedule.limits.Runs > 1,
		status:  func(line string) { b.board.set(task.index, line) },
		started: func(took time.Duration) { b.changes <- func() { slot.started(took) } },
		leave:   leave,
	})
	leave(true) // it never got as far as the cluster
	b.board.remove(task.index)
	outcome.Index = task.index
	outcome.Took = time.Since(began)
	b.outcomes <- outcome
}

func (b *batch) vacate(left *slot, sound bool) {
	if b.schedule.leave(left, sound) {
		b.fail(left.cluster.close())
	} else if left.idle() {
		left.cluster.used = true
	}
}

// fail stops all runs, unless err is nil.
func (b *batch) fail(err error) {
	if err != nil {
		b.err = errors.Join(b.err, err)
		b.stop()
	}
}
