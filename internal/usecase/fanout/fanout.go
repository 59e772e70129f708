package fanout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// Files are the names that the folder gets, besides those of the merged report.
	Files = "shard-*"
	// logFile holds what Ordeal printed in the worker.
	logFile = "shard.log"
	// outDir is the shard's folder in a worker.
	outDir        = "out"
	fetchInterval = time.Second
)

// Worker is a place that runs Ordeal once. Its paths are relative to Root.
type Worker interface {
	fmt.Stringer
	Root() string
	Write(files map[string][]byte) error
	// List returns a stamp that changes with the file, for each file below a folder, by its path from there.
	List(dir string) (map[string]string, error)
	Copy(path string, to io.Writer) error
	// Run returns Ordeal's exit code, or an error if it was stopped or lost.
	Run(args, env []string, output io.Writer) (int, error)
}

// Work makes an attempt at a shard. Both count from 1. It returns false if the shard should be run again.
type Work func(shard, attempt int, w Worker) (done bool)

// Pool calls work for each shard, at once or in turn, and returns after the last call has. The end of ctx stops the
// workers.
type Pool func(ctx context.Context, work Work) error

// Plan says what the shards run.
type Plan struct {
	Shards int
	// Args returns a shard's command and flags, without --out.
	Args      func(shard int) []string
	Scenarios Scenarios
	// First stops all shards when one has ended with a violation.
	First bool
	Dir   string
	Note  func(string)
}

// Attempt is one at a shard.
type Attempt struct {
	Shard int
	// Dir is its folder's name, within the plan's.
	Dir string
	// Done says that Ordeal ran to its end, and that all its files have come back.
	Done bool
}

var errEnough = errors.New("a shard has found a violation")

// fanOut is one call of Run.
type fanOut struct {
	Plan
	stop context.CancelCauseFunc
	// anyRun says that a run has come back, so the set-up can work.
	anyRun atomic.Bool

	mu       sync.Mutex
	attempts []Attempt
	// failures holds why each shard is not done, or the error that it ended with.
	failures map[int]error
}

// Run returns the attempts by shard, the earlier first. Its error is nil only if every shard is done and has reported
// no error of its own, or if First has stopped them.
func (p Plan) Run(ctx context.Context, pool Pool) ([]Attempt, error) {
	f := &fanOut{Plan: p, failures: map[int]error{}}
	for shard := 1; shard <= p.Shards; shard++ {
		f.failures[shard] = errors.New("it never began")
	}
	ctx, f.stop = context.WithCancelCause(ctx)
	defer f.stop(nil)
	err := pool(ctx, f.work)
	slices.SortStableFunc(f.attempts, func(a, b Attempt) int { return a.Shard - b.Shard })
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errEnough):
		return f.attempts, nil
	case cause != nil && err == nil:
		return f.attempts, cause
	case err != nil:
		return f.attempts, err
	}
	for shard := 1; shard <= p.Shards; shard++ {
		if failure := f.failures[shard]; failure != nil {
			err = errors.Join(err, fmt.Errorf("shard %d of %d: %w", shard, p.Shards, failure))
		}
	}
	return f.attempts, err
}

func (f *fanOut) work(shard, attempt int, w Worker) bool {
	a := Attempt{Shard: shard, Dir: fmt.Sprintf("shard-%d-of-%d-attempt-%d", shard, f.Shards, attempt)}
	note := func(format string, args ...any) {
		f.Note(fmt.Sprintf("shard %d: ", shard) + fmt.Sprintf(format, args...))
	}
	note("attempt %d runs in %s", attempt, w)
	began := time.Now()
	code, err := f.attempt(a, w, func(run string) {
		f.anyRun.Store(true)
		note("%s has come back", run)
	})
	a.Done = err == nil
	if a.Done {
		note("ended with exit code %d after %.0f s", code, time.Since(began).Seconds())
		err = ownError(filepath.Join(f.Dir, a.Dir, logFile), code)
	} else {
		note("attempt %d did not finish: %v", attempt, err)
	}
	switch {
	case a.Done && code == exit.Violation && f.First:
		f.stop(errEnough)
	case a.Done && err != nil && !f.anyRun.Load(): // the others would meet it too
		f.stop(fmt.Errorf("shard %d of %d: %w", shard, f.Shards, err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.attempts = append(f.attempts, a)
	f.failures[shard] = err
	return a.Done
}

func (f *fanOut) attempt(a Attempt, w Worker, arrived func(run string)) (code int, err error) {
	m := newMirror(w, filepath.Join(f.Dir, a.Dir), arrived)
	if err := os.Mkdir(m.dir, 0o777); err != nil {
		return 0, err
	}
	log, err := os.Create(filepath.Join(m.dir, logFile))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if err := w.Write(f.Scenarios.files); err != nil {
		return 0, fmt.Errorf("send the scenarios: %w", err)
	}
	running, ended := context.WithCancel(context.Background())
	var fetching sync.WaitGroup
	fetching.Go(func() {
		for wait.For(running, fetchInterval) {
			_ = m.fetch(false) // a file may have been replaced meanwhile, and the last fetch makes up for it
		}
	})
	args := slices.Concat(f.Args(a.Shard), []string{"--out", path.Join(w.Root(), outDir)}, f.Scenarios.args(w.Root()))
	code, err = w.Run(args, f.Scenarios.env, log)
	ended()
	fetching.Wait()
	if fetchErr := m.fetch(true); err == nil && fetchErr != nil {
		err = fmt.Errorf("fetch its folder: %w", fetchErr)
	}
	if err == nil && code > exit.Broken {
		err = fmt.Errorf("a signal ended Ordeal, with status %d; 137 may mean that its memory ran out", code)
	}
	return code, err
}

// ownError returns the error that a shard's Ordeal ended with, which is none of a single run's, or nil.
func ownError(log string, code int) error {
	text, _ := os.ReadFile(log)
	_, message, reported := strings.Cut("\n"+string(text), "\nordeal: ")
	switch {
	case code == exit.BadInput && reported:
		return exit.With(code, errors.New(strings.TrimSpace(message)))
	case code == exit.BadInput: // the status of a Go program that crashes
		return fmt.Errorf("its Ordeal crashed; see %s", log)
	case code != exit.Pass && reported:
		return errors.New(strings.TrimSpace(message))
	}
	return nil
}
