package dockerapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

const (
	callTimeout = time.Minute
	tailLines   = "25"
)

// Finishing returns a context for a call that creates or changes something. Such a call is left to
// finish after an interrupt: the daemon would carry on regardless, and the clean-up would miss what it made.
// Only a daemon that has hung is not waited for.
func Finishing(ctx context.Context) (context.Context, context.CancelFunc) {
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrHung) {
			cancel()
		}
	})
	return finishing, func() {
		stop()
		cancel()
	}
}

// Create makes a container and returns its id.
func (e *Engine) Create(
	ctx context.Context, name string, config *container.Config, host *container.HostConfig,
) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx, cancel := Finishing(ctx)
	defer cancel()
	created, err := e.ContainerCreate(ctx, config, host, nil, nil, name)
	if err != nil {
		return "", fmt.Errorf("create container %s: %w", name, err)
	}
	return created.ID, nil
}

// Start starts a container.
func (e *Engine) Start(ctx context.Context, id string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := Finishing(ctx)
	defer cancel()
	return e.ContainerStart(ctx, id, container.StartOptions{})
}

// Attach connects to a container's output, and to its input if stdin is set. Call it before Start.
func (e *Engine) Attach(ctx context.Context, id string, stdin bool) (types.HijackedResponse, error) {
	type result struct {
		stream types.HijackedResponse
		err    error
	}
	attached := make(chan result)
	go func() { // the client does not heed ctx while it waits for this answer
		options := container.AttachOptions{Stream: true, Stdin: stdin, Stdout: true, Stderr: true}
		stream, err := e.ContainerAttach(ctx, id, options)
		select {
		case attached <- result{stream, err}:
		case <-ctx.Done():
			if err == nil {
				stream.Close()
			}
		}
	}()
	select {
	case r := <-attached:
		return r.stream, r.err
	case <-ctx.Done():
		return types.HijackedResponse{}, ctx.Err()
	}
}

// NextExit returns a function that waits for a container's next exit and gives its status. Call
// NextExit before Start, so that no exit is missed.
func (e *Engine) NextExit(ctx context.Context, id string) func() (int, error) {
	exited, failed := e.ContainerWait(ctx, id, container.WaitConditionNextExit)
	return func() (int, error) {
		select {
		case exit := <-exited:
			return int(exit.StatusCode), nil
		case err := <-failed:
			return 0, err
		}
	}
}

// Complete starts a container and waits for it to succeed.
func (e *Engine) Complete(ctx context.Context, id string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	exit := e.NextExit(ctx, id)
	if err := e.Start(ctx, id); err != nil {
		return err
	}
	status, err := exit()
	if err == nil && status != 0 {
		return fmt.Errorf("it exited with status %d. %s", status, e.Tail(ctx, id))
	}
	return err
}

// Log copies what a container printed since a time, which may be zero. Each line begins with its time.
func (e *Engine) Log(ctx context.Context, id string, since time.Time, w io.Writer) error {
	opts := container.LogsOptions{Timestamps: true}
	if !since.IsZero() {
		opts.Since = since.Format(time.RFC3339Nano)
	}
	return e.copyLog(ctx, id, opts, w)
}

// Tail quotes the end of a container's log, for an error message.
func (e *Engine) Tail(ctx context.Context, id string) string {
	ctx, cancel := Finishing(ctx)
	defer cancel()
	var tail bytes.Buffer
	if err := e.copyLog(ctx, id, container.LogsOptions{Tail: tailLines}, &tail); err != nil {
		return "Its log cannot be read: " + err.Error()
	}
	if tail.Len() == 0 {
		return "Its log is empty."
	}
	return "The end of its log:\n    " + strings.ReplaceAll(strings.TrimSpace(tail.String()), "\n", "\n    ")
}

func (e *Engine) copyLog(ctx context.Context, id string, opts container.LogsOptions, w io.Writer) error {
	opts.ShowStdout, opts.ShowStderr = true, true
	stream, err := e.ContainerLogs(ctx, id, opts)
	if err != nil {
		return err
	}
	_, err = stdcopy.StdCopy(w, w, stream)
	return errors.Join(err, stream.Close())
}

// Memory returns the bytes that a container uses, less the page cache that the kernel can take back.
// That is the figure of `docker stats`.
func (e *Engine) Memory(ctx context.Context, id string) (int64, error) {
	reply, err := e.ContainerStatsOneShot(ctx, id)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	var stats container.StatsResponse
	if err := json.NewDecoder(reply.Body).Decode(&stats); err != nil {
		return 0, err
	}
	memory := stats.MemoryStats
	return int64(memory.Usage) - int64(max(memory.Stats["total_inactive_file"], memory.Stats["inactive_file"])), nil
}
