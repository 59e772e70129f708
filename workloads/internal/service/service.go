package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/drive"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Service is all stages of the user's program. It goes through Prepare, Launch, Finish and Close, which is due
// however far it got.
type Service struct {
	env      *environment.Environment
	observer *observe.Observer
	planned  []effects.Stage
	ports    application.Ports

	// Gateway is nil unless the first stage is driven. Stages holds those that have effects, which that one may too.
	Gateway *Gateway
	Stages  []*Stage
	// Instances has those of each stage, in the scenario's order.
	Instances []*application.Instances

	// recorders has that of each stage, or nil for one without effects.
	recorders []*effects.Recorder
	afters    []func() error
}

// New starts nothing.
func New(env *environment.Environment, observer *observe.Observer, stages []effects.Stage) *Service {
	return &Service{env: env, observer: observer, planned: stages}
}

// Prepare runs each `before`, and opens the sources of effects.
func (s *Service) Prepare(ctx context.Context) error {
	for _, stage := range s.planned {
		after, err := application.Prepare(ctx, s.env, stage.Application)
		s.afters = append(s.afters, after)
		if err != nil {
			return err
		}
	}
	s.recorders = make([]*effects.Recorder, len(s.planned))
	for i, stage := range s.planned {
		if !stage.Application.HasEffects() {
			continue
		}
		recorder, err := effects.Start(ctx, effects.Run{Env: s.env, Observer: s.observer, Stage: stage})
		if err != nil {
			return err
		}
		s.recorders[i] = recorder
	}
	return nil
}

// Launch starts the instances.
func (s *Service) Launch(ctx context.Context) error {
	for i, stage := range s.planned {
		if err := s.launch(ctx, stage.Application, s.recorders[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) launch(ctx context.Context, a spec.Application, recorder *effects.Recorder) error {
	run := application.Stage{Application: a, Work: s.env.Acked.Load, Ports: &s.ports}
	if recorder != nil {
		run.Recorder = recorder
		run.Output = recorder.Address()
		run.Receiver = recorder.Receiver()
		if err := s.prepareGroup(ctx, a); err != nil {
			return err
		}
	}
	if a.Drive == nil {
		run.Work = recorder.Effects
	}
	instances, err := application.Start(ctx, s.env, run)
	if err != nil {
		return err
	}
	s.Instances = append(s.Instances, instances)
	if a.Drive != nil {
		log, err := drive.Follow(ctx, s.env)
		if err != nil {
			return err
		}
		s.Gateway = &Gateway{Log: log, Instances: instances, env: s.env, observer: s.observer, began: time.Now()}
	}
	if recorder != nil {
		s.Stages = append(s.Stages, &Stage{
			Recorder: recorder, Spec: a, env: s.env, observer: s.observer, instances: instances,
			given: s.writtenTo(a.Input), furthest: environment.Offsets{},
		})
	}
	return nil
}

// prepareGroup has a stage's group start at the beginning, as one that has run before would.
func (s *Service) prepareGroup(ctx context.Context, a spec.Application) error {
	if a.Shares() {
		return s.observer.SetShareGroup(ctx, a.Group, a.ShareConfig())
	}
	return s.observer.CommitStart(ctx, a.Group, a.Input)
}

// writtenTo returns the inputs that an earlier stage has passed on to a topic, or nil if Ordeal writes it.
func (s *Service) writtenTo(topic string) *environment.IDSet {
	for i, stage := range s.planned {
		if s.recorders[i] != nil && slices.Contains(effects.Topics(stage), topic) {
			return s.recorders[i].Processed()
		}
	}
	if s.Gateway != nil {
		return &s.Gateway.Log.IDs
	}
	return nil
}

// Drive starts the load of a service that has a Gateway. It ends abruptly with ctx.
func (s *Service) Drive(ctx context.Context, p spec.Producers) *drive.Callers {
	s.Gateway.Callers = drive.Start(ctx, s.env, p, s.Gateway.Instances.URLs)
	return s.Gateway.Callers
}

// Group returns one that the first stage which reads has been given, or one that it has joined instead.
func (s *Service) Group() string {
	if len(s.Stages) == 0 {
		return ""
	}
	first := s.Stages[0]
	if used := first.instances.Groups(); len(used) > 0 && !slices.Contains(used, first.Spec.Group) {
		return used[0]
	}
	return first.Spec.Group
}

// Recorders returns those of the stages that have effects.
func (s *Service) Recorders() []*effects.Recorder {
	return slices.DeleteFunc(slices.Clone(s.recorders), func(r *effects.Recorder) bool { return r == nil })
}

// Finish records the effects that only the end settles. The instances must still run.
func (s *Service) Finish(ctx context.Context) (err error) {
	for _, r := range s.Recorders() {
		err = errors.Join(err, r.Finish(ctx))
	}
	return err
}

// Verify fails if a source has lost an effect that was recorded.
func (s *Service) Verify(ctx context.Context) (err error) {
	for _, r := range s.Recorders() {
		err = errors.Join(err, r.Verify(ctx))
	}
	return err
}

// Close kills the instances, and then runs each `after` whose `before` was begun, the last first.
func (s *Service) Close() (err error) {
	for _, r := range s.Recorders() {
		r.Stop()
	}
	if s.Gateway != nil {
		s.Gateway.Stop()
	}
	for _, instances := range s.Instances {
		instances.Stop()
	}
	for _, after := range slices.Backward(s.afters) {
		err = errors.Join(err, after())
	}
	return err
}
