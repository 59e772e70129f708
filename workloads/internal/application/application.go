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
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// restartPause keeps a program that exits at once from being started in a tight loop.
const restartPause = 500 * time.Millisecond

// process is a command or a container.
type process interface {
	Kill()
	Wait() (status string)
	Freeze(frozen bool) error
}

// Application is all instances of the program.
type Application struct {
	*output
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	seats []*seat
}

// seat is the place of one instance, which outlives its crashes. Application.mu guards it.
type seat struct {
	number int
	log    *child.Log
	leave  context.CancelFunc
	// current is nil while the seat is empty or a fault has the instance.
	current process
	label   string
	// used is when the instance was started or last hit.
	used time.Time
	// down, if set, says that the instance's end was meant, and how long the seat stays empty.
	down *time.Duration
	// held, if set, keeps the seat empty until it is closed, before down begins.
	held chan struct{}
}

// Start starts the instances, and reads their output.
func Start(ctx context.Context, o *observe.Observer) (*Application, error) {
	out, err := followOutput(ctx, o)
	if err != nil {
		return nil, err
	}
	a := &Application{output: out}
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.resize(a.Application.Count)
	return a, nil
}

// resize adds instances, or kills the newest. It returns how many there were.
func (a *Application) resize(count int) (before int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before = len(a.seats)
	for len(a.seats) < count {
		ctx, leave := context.WithCancel(a.ctx)
		s := &seat{number: len(a.seats) + 1, leave: leave}
		s.log, a.seats = a.Log(fmt.Sprint("application ", s.number)), append(a.seats, s)
		a.running.Go(func() { a.fill(ctx, s) })
	}
	for _, s := range a.seats[count:] {
		s.leave()
	}
	a.seats = slices.Clone(a.seats[:count])
	return before
}

func (a *Application) fill(ctx context.Context, s *seat) {
	for life := 1; ctx.Err() == nil; life++ {
		label := fmt.Sprintf("application %d.%d", s.number, life)
		p, err := a.launch(ctx, s)
		if err != nil {
			if ctx.Err() == nil {
				a.Fail(fmt.Errorf("the application did not start: %s", a.Secrets.Mask(err.Error())))
			}
			return
		}
		a.mu.Lock()
		s.current, s.label, s.used = p, label, time.Now()
		a.mu.Unlock()
		status := p.Wait()
		s.log.Flush()
		a.mu.Lock()
		down, held := s.down, s.held
		s.current, s.label, s.down, s.held = nil, "", nil, nil
		a.mu.Unlock()
		crash := history.Event{Type: history.Crash, Client: a.History.Name(label)}
		if down == nil || !killed(status) {
			crash.Text = a.History.Name("it ended by itself (" + status + ")")
		}
		switch {
		case ctx.Err() != nil:
			return
		case down == nil && !a.Application.Restart:
			a.Fail(fmt.Errorf("%s ended by itself (%s); `restart: true` would start it again. %s", label, status, s.log.Tail()))
			return
		case down == nil:
			down = new(restartPause)
		}
		a.History.Record(crash)
		if held != nil {
			<-held
		}
		wait.For(ctx, *down)
	}
}

func (a *Application) launch(ctx context.Context, s *seat) (process, error) {
	values := map[string]string{
		"bootstrap": strings.Join(a.Seeds, ","), "input": a.Topic, "output": a.topic, "group": spec.ApplicationGroup(a.Topic), "instance": strconv.Itoa(s.number),
	}
	var argv, env []string
	for name, value := range values {
		env = append(env, "ORDEAL_"+strings.ToUpper(name)+"="+value)
	}
	for name, value := range a.Application.Env {
		env = append(env, name+"="+spec.Fill(value, values))
	}
	for _, word := range a.Application.Command {
		argv = append(argv, spec.Fill(word, values))
	}
	argv, env = a.Secrets.Program(argv, env)
	if a.Application.Image != "" {
		return dockerapi.StartContainer(ctx, a.Application.Image, argv, env, s.log)
	}
	return child.Start(ctx, argv, env, nil, s.log, s.log)
}

// Trouble returns the end of a sentence about what the first instance printed last.
func (a *Application) Trouble() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return ". " + a.seats[0].log.Tail()
}

// Hurry does nothing: the program has its own pace.
func (*Application) Hurry() (relax func()) { return func() {} }

// Stop kills the instances, and ends the reading of their output.
func (a *Application) Stop() {
	a.stopReading()
	a.cancel()
	a.running.Wait()
}

// Close is Stop.
func (a *Application) Close() error {
	a.Stop()
	return nil
}
