package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// stopTimeout is the part of a pod's grace period that Ordeal gets to stop in. The rest is for fetching its results.
const stopTimeout = shardGraceSeconds * time.Second * 2 / 3

// Worker is the pod of one shard. Its files can be reached after an interrupt too. Paths are relative to Root.
type Worker struct {
	// ctx ends when all shards are to stop.
	ctx    context.Context
	pod    *pod
	ordeal string
}

func (w *Worker) container() *container { return w.pod.containers[0] }

func (w *Worker) lasting() context.Context { return context.WithoutCancel(w.ctx) }

func (w *Worker) String() string {
	return fmt.Sprintf("the pod %s on %s", w.pod.name, w.pod.found.Spec.NodeName)
}

// Root is the folder of the pod's files.
func (*Worker) Root() string { return protocol.Root }

// Write stores files.
func (w *Worker) Write(files map[string][]byte) error { return w.container().Write(w.lasting(), files) }

// List returns a stamp that changes with the file, for each file below a folder, by its path from there.
func (w *Worker) List(dir string) (map[string]string, error) {
	files, err := w.container().List(w.lasting(), dir)
	stamps := map[string]string{}
	for path, info := range files {
		stamps[path] = fmt.Sprint(info)
	}
	return stamps, err
}

// Copy copies a file.
func (w *Worker) Copy(path string, to io.Writer) error {
	return w.container().Copy(w.lasting(), path, to)
}

// Run runs Ordeal, and returns its exit code. If the pod is to go, or all shards are to stop, it interrupts Ordeal, and
// the error says why. The arguments and variables go through the tunnel, so no object of the cluster holds them.
func (w *Worker) Run(args, env []string, output io.Writer) (int, error) {
	process, err := w.container().Start(w.lasting(), protocol.Command{
		Argv: append([]string{w.ordeal}, args...), Env: append(env, "HOME="+scratchDir),
	})
	if err != nil {
		return 0, fmt.Errorf("start Ordeal in %s: %w", w, err)
	}
	running, ended := context.WithCancel(w.lasting())
	stopped := make(chan error)
	go func() {
		reason := w.awaitStop(running)
		if reason != nil {
			_ = process.Signal(running, "SIGTERM") // if the pod is out of reach, Wait says so
			wait.For(running, stopTimeout)
			_ = process.Signal(w.lasting(), "SIGKILL")
		}
		stopped <- reason
	}()
	code, err := process.Wait(w.lasting(), output)
	ended()
	if reason := <-stopped; reason != nil || err == nil {
		return code, reason
	}
	return 0, w.pod.explain(w.ctx, w.container())
}

// awaitStop returns a reason to stop, or nil when running has ended.
func (w *Worker) awaitStop(running context.Context) error {
	for wait.For(running, watchInterval) {
		if w.ctx.Err() != nil {
			return errors.New("all shards were stopped")
		}
		if fate := w.pod.group.Fate(running, w.pod.name); fate != "" {
			return fmt.Errorf("the pod %s %s", w.pod.name, fate)
		}
	}
	return nil
}
