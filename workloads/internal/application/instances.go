package application

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Stage is what Start runs.
type Stage struct {
	// Application is resolved, and has all its names.
	spec.Application
	// Receiver fills in {{receiver}}.
	Receiver string
	// Work grows whenever the stage shows that it is working, with an effect or an answer.
	Work  func() int64
	Ports *Ports
	// Recorder is nil for a driven stage without effects.
	Recorder Recorder
}

// Recorder follows a stage's effects.
type Recorder interface {
	// CheckCaughtUp returns nil once it has seen each effect that has landed.
	CheckCaughtUp(ctx context.Context) error
	// Awaits says whether an input is still owed one.
	Awaits(id uint64) bool
}

// Instances is all running copies of a stage's program.
type Instances struct {
	env  *environment.Environment
	spec Stage

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// senderCrashes counts the calls of CrashSender.
	senderCrashes atomic.Int64

	mu    sync.Mutex
	slots []*slot
	// groups holds those that any instance has been seen to use.
	groups map[string]bool
}

// Start starts a stage's instances.
func Start(ctx context.Context, env *environment.Environment, stage Stage) (*Instances, error) {
	in := &Instances{env: env, spec: stage, groups: map[string]bool{}}
	in.ctx, in.cancel = context.WithCancel(ctx)
	if _, err := in.resize(stage.Count); err != nil {
		in.Stop()
		return nil, err
	}
	return in, nil
}

// Stop kills the instances.
func (in *Instances) Stop() {
	in.cancel()
	in.running.Wait()
}

// LogTail quotes what the first instance printed last.
func (in *Instances) LogTail() string { return in.currentSlots()[0].log.Tail() }

// Groups lists the consumer groups that the instances have joined or committed for, whatever they were told to use.
func (in *Instances) Groups() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, s := range in.slots {
		for _, group := range s.tap.Groups() {
			in.groups[group] = true
		}
	}
	return slices.Sorted(maps.Keys(in.groups))
}

// LastRecords returns when a running instance last fetched records, or the zero time.
func (in *Instances) LastRecords() time.Time { return lastRecords(in.currentSlots()) }

func lastRecords(slots []*slot) (last time.Time) {
	for _, s := range slots {
		if at := s.tap.LastRecords(); at.After(last) {
			last = at
		}
	}
	return last
}

// URLs lists where a driven stage takes requests now. As a load balancer would, it leaves out an instance that is
// starting, or has been told to stop.
func (in *Instances) URLs() (urls []string) {
	for _, s := range in.currentSlots() {
		if s.serving.Load() {
			urls = append(urls, s.url)
		}
	}
	return urls
}

func (in *Instances) currentSlots() []*slot {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.slots)
}

// resize adds instances, or kills the newest. It returns how many there were.
func (in *Instances) resize(count int) (before int, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	before = len(in.slots)
	for number := before + 1; number <= count; number++ {
		s, err := in.newSlot(number)
		if err != nil {
			return before, fmt.Errorf("make room for an instance of %s: %w", in.spec.Label(), err)
		}
		in.slots = append(in.slots, s)
		in.running.Go(func() { in.supervise(s) })
	}
	for _, s := range in.slots[count:] {
		s.remove()
	}
	in.slots = slices.Clone(in.slots[:count])
	return before, nil
}
