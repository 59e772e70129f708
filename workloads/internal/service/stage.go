package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// lookEvery keeps a drain from querying a database or a coordinator at its own pace.
const lookEvery = 200 * time.Millisecond

// Stage is a running stage that has effects.
type Stage struct {
	*effects.Recorder
	Spec spec.Application

	env       *environment.Environment
	observer  *observe.Observer
	instances *application.Instances
	// given, unless it is nil, holds the only inputs that can have reached the stage.
	given *environment.IDSet

	// mu guards what the last look found.
	mu     sync.Mutex
	looked time.Time
	busy   error
	// furthest holds the highest commit that was seen in each partition, and lastCommit is when one last rose.
	furthest   environment.Offsets
	lastCommit time.Time
	unproven   []environment.TopicPartition
}

// Joined says whether the stage is at work. One with `effects` of its own need only read, since it may filter its
// input, or keep a state that it writes much later.
func (s *Stage) Joined() bool {
	if s.Spec.Drive != nil || s.Recorder.Joined() {
		return true
	}
	return s.Spec.Effects != nil && !s.instances.LastRecords().IsZero() && len(s.instances.Groups()) > 0
}

// Progress has no positions, since no single one says that a stage is done: CheckIdle does.
func (s *Stage) Progress() environment.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := environment.Progress{
		Label: s.Spec.Label(), Processed: s.Processed(), Moved: s.lastCommit, Unproven: s.unproven,
	}
	if s.hasState() {
		// A state names no input, and may be written only with a commit. Kafka Streams makes one every 30 s.
		p.Moved = latest(p.Moved, s.instances.LastRecords())
	}
	return p
}

func (s *Stage) hasState() bool {
	return slices.ContainsFunc(s.Spec.Effects, func(e spec.Effect) bool { return e.State != "" })
}

// takesSentinels is false where no effect could name one. Behind a driven stage, Ordeal does not know a record's form.
func (s *Stage) takesSentinels() bool {
	namesInput := func(e spec.Effect) bool { return e.State == "" }
	return s.env.Application.Drive == nil && (s.Spec.Effects == nil || slices.ContainsFunc(s.Spec.Effects, namesInput))
}

// CheckIdle returns nil if the stage has shown that it is done, has been quiet since, and all its effects are seen.
func (s *Stage) CheckIdle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy == nil || time.Since(s.looked) >= lookEvery {
		s.busy = s.look(ctx)
		s.looked = time.Now()
	}
	if s.busy != nil {
		return fmt.Errorf("%s %w%s", s.Spec.Label(), s.busy, s.Diagnose())
	}
	return nil
}

// look returns why the stage may not be done, as a clause that follows its name.
func (s *Stage) look(ctx context.Context) error {
	began := time.Now()
	commits, uncommitted := s.checkCommits(ctx)
	unread := s.CheckCaughtUp(ctx)
	ends, unstable := s.observer.StableEnds(ctx)
	if err := errors.Join(unread, unstable); err != nil {
		return fmt.Errorf("may have effects that are not yet seen: %w", err)
	}
	withoutSentinel := s.withoutSentinel(ends.Of(s.env.Topic))
	e := evidence{
		commits:          commits,
		committed:        uncommitted == nil,
		sentinelsThrough: len(withoutSentinel) == 0,
		readsLog:         s.Spec.Input == s.env.Topic,
		hasState:         s.hasState(),
		gaps:             findGaps(s.env, s.awaits, s.Processed().Has),
	}
	e.mayBeLate = e.mayBeLate || s.Effects() == 0 // nothing else shows that a state is still to come
	quiet, enough := e.quietNeeded(s.Spec.QuietPeriod)
	s.unproven = nil
	if s.takesSentinels() && (!enough || quiet > s.Spec.QuietPeriod) {
		s.unproven = withoutSentinel
	}
	if !enough {
		return fmt.Errorf("has not shown that it is done: %w", uncommitted)
	}
	if began.Sub(latest(s.LastEffect(), s.lastCommit)) <= quiet {
		return fmt.Errorf("has not been quiet for %s", quiet)
	}
	return nil
}

func (s *Stage) awaits(id uint64) bool { return (s.given == nil || s.given.Has(id)) && s.Awaits(id) }

// checkCommits says whether the stage has ever committed its input, and returns nil if it has nothing left to commit.
// That includes topics of its own, such as those for retries or for repartitioning.
func (s *Stage) checkCommits(ctx context.Context) (commits bool, uncommitted error) {
	if s.Spec.Shares() {
		return true, s.observer.CheckShareGroupDone(ctx, s.Spec.Group, s.Spec.Input)
	}
	groups := s.instances.Groups()
	if s.Spec.Drive != nil && len(groups) == 0 {
		return false, nil // it reads nothing
	}
	if !slices.Contains(groups, s.Spec.Group) {
		groups = append(groups, s.Spec.Group)
	}
	positions, err := s.observer.Commits(ctx, groups)
	for tp, at := range positions {
		if at > s.furthest[tp] {
			s.furthest[tp] = at
			s.lastCommit = time.Now()
		}
	}
	commits = len(s.furthest.Of(s.Spec.Input)) > 0
	switch {
	case err != nil:
		return true, err // it may have
	case len(positions.Of(s.Spec.Input)) == 0:
		return commits, errors.New("it has committed no offset of " + s.Spec.Input)
	}
	return commits, s.observer.CheckNothingFollows(ctx, positions)
}

// withoutSentinel lists the partitions of the log that do not end with a sentinel which has had its effect.
func (s *Stage) withoutSentinel(ends environment.Offsets) []environment.TopicPartition {
	sentinels := s.observer.Sentinels()
	return slices.DeleteFunc(ends.Partitions(), func(tp environment.TopicPartition) bool {
		last, sent := sentinels[tp]
		return sent && last.Offset+1 == ends[tp] && s.Processed().Has(last.ID) && !s.Awaits(last.ID)
	})
}

// Diagnose ends a sentence with what the program printed last.
func (s *Stage) Diagnose() string { return ". " + s.Trouble() + s.instances.LogTail() }

// Stop ends the recording first, since what a dying program writes is no part of the run.
func (s *Stage) Stop() {
	s.Recorder.Stop()
	s.instances.Stop()
}
