package effects

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// commandKind is `command: [PROGRAM, ARGUMENTS]`: each line that it prints is one effect.
func commandKind() kind {
	return kind{
		key:   "command",
		value: func(e spec.Effect) string { return strings.Join(e.Command, " ") },
		validate: func(e spec.Effect, _ []spec.Effect) error {
			if e.Command[0] == "" {
				return keyerr.Errorf("command", "there is nothing to run: give a program and its arguments")
			}
			return keyerr.Under("command", spec.CheckPlaceholders(strings.Join(e.Command, " "),
				[]string{"bootstrap", "input", "output", "group"}))
		},
		table: func(run Run, e spec.Effect) (Table, error) { return commandTable{run, e.Command}, nil },
	}
}

type commandTable struct {
	run     Run
	command []string
}

func (t commandTable) Read(ctx context.Context) (lines []Effect, err error) {
	secrets := t.run.Env.Secrets
	argv, env := t.run.program(t.command)
	var stdout boundedBuffer
	stderr := &child.Log{Secrets: secrets}
	process, err := child.Start(ctx, argv, env, nil, &stdout, stderr)
	if err != nil {
		return nil, errors.New("it did not start: " + secrets.Mask(err.Error()))
	}
	status := process.Wait()
	switch {
	case stdout.overflowed:
		return nil, errTooLarge
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it did not end in %s: it must print all effects so far, and exit", readTimeout)
	case !process.Succeeded():
		return nil, notYet{fmt.Errorf("it failed (%s). %s", status, stderr.Tail())}
	}
	for line := range bytes.Lines(stdout.data) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines = append(lines, Effect{Body: line})
		}
	}
	return lines, nil
}

func (commandTable) Close() error { return nil }

// boundedBuffer takes at most maxTableBytes.
type boundedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxTableBytes {
		b.overflowed = true
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
