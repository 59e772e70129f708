package application

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// restartPause keeps a program that exits at once from being started in a tight loop.
const restartPause = 500 * time.Millisecond

// process is a command or a container.
type process interface {
	Kill()
	Wait() (status string)
	// Killed follows Wait, and says whether SIGKILL ended it.
	Killed() bool
	Freeze(frozen bool) error
}

// Instances is all running copies of the program.
type Instances struct {
	env  *environment.Environment
	spec *spec.Application
	// output fills in {{output}}.
	output string

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	slots []*slot
}

// slot is the place of one instance, which outlives its crashes. Instances.mu guards it.
type slot struct {
	number int
	log    *child.Log
	remove context.CancelFunc
	// label is empty while the slot is.
	label string
	// current is nil then too, and while a fault has the instance.
	current process
	// lastTouched is when the instance was started or last hit.
	lastTouched time.Time
	// crash is set if a fault is about to kill the instance.
	crash *crash
}

// crash says when a killed instance is replaced: down after released is closed.
type crash struct {
	released chan struct{}
	down     time.Duration
}

// Start starts the instances of env.Application, and tells them to write to output.
func Start(ctx context.Context, env *environment.Environment, output string) *Instances {
	in := &Instances{env: env, spec: env.Application, output: output}
	in.ctx, in.cancel = context.WithCancel(ctx)
	in.resize(in.spec.Count)
	return in
}

// Stop kills the instances.
func (in *Instances) Stop() {
	in.cancel()
	in.running.Wait()
}

// LogTail quotes what the first instance printed last.
func (in *Instances) LogTail() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.slots[0].log.Tail()
}

// resize adds instances, or kills the newest. It returns how many there were.
func (in *Instances) resize(count int) (before int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	before = len(in.slots)
	for number := before + 1; number <= count; number++ {
		ctx, remove := context.WithCancel(in.ctx)
		s := &slot{number: number, remove: remove, log: in.env.Log(fmt.Sprint("application ", number))}
		in.slots = append(in.slots, s)
		in.running.Go(func() { in.supervise(ctx, s) })
	}
	for _, s := range in.slots[count:] {
		s.remove()
	}
	in.slots = slices.Clone(in.slots[:count])
	return before
}

// supervise keeps an instance in the slot.
func (in *Instances) supervise(ctx context.Context, s *slot) {
	h := in.env.History
	for nth := 1; ctx.Err() == nil; nth++ {
		label := fmt.Sprintf("application %d.%d", s.number, nth)
		p, err := in.launch(ctx, s)
		if err != nil {
			if ctx.Err() == nil {
				in.env.Fail(fmt.Errorf("the application did not start: %s", in.env.Secrets.Mask(err.Error())))
			}
			return
		}
		status, planned := in.await(s, p, label)
		if ctx.Err() != nil {
			return
		}
		if planned == nil && !in.spec.Restart {
			in.env.Fail(fmt.Errorf("%s ended by itself (%s); `restart: true` would start it again. %s",
				label, status, s.log.Tail()))
			return
		}

		event := history.Event{Type: history.Crash, Client: h.Name(label)}
		if planned == nil || !p.Killed() {
			event.Text = h.Name("it ended by itself (" + status + ")")
		}
		h.Record(event)
		down := restartPause
		if planned != nil {
			<-planned.released
			down = planned.down
		}
		wait.For(ctx, down)
	}
}

// await offers a running instance to faults until it ends. planned is nil unless a fault meant to kill it.
func (in *Instances) await(s *slot, p process, label string) (status string, planned *crash) {
	in.mu.Lock()
	s.current = p
	s.label = label
	s.lastTouched = time.Now()
	in.mu.Unlock()

	status = p.Wait()
	s.log.Flush()

	in.mu.Lock()
	defer in.mu.Unlock()
	planned = s.crash
	s.current = nil
	s.label = ""
	s.crash = nil
	return status, planned
}

func (in *Instances) launch(ctx context.Context, s *slot) (process, error) {
	values := map[string]string{
		"bootstrap": strings.Join(in.env.Seeds, ","),
		"input":     in.env.Topic,
		"output":    in.output,
		"group":     spec.ApplicationGroup(in.env.Topic),
		"instance":  strconv.Itoa(s.number),
	}
	var argv, variables []string
	for name, value := range values {
		variables = append(variables, "ORDEAL_"+strings.ToUpper(name)+"="+value)
	}
	for name, value := range in.spec.Env {
		variables = append(variables, name+"="+spec.Fill(value, values))
	}
	for _, word := range in.spec.Command {
		argv = append(argv, spec.Fill(word, values))
	}
	argv, variables = in.env.Secrets.Program(argv, variables)
	if in.spec.Image != "" {
		return startImage(ctx, imageRun{Image: in.spec.Image, Args: argv, Env: variables, Log: s.log})
	}
	return child.Start(ctx, argv, variables, nil, s.log, s.log)
}
