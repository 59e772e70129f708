package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// guardName is the first argument of a copy of this program that guards a Tree.
	guardName = "fault-guard"
	// succeeded is what a guard reports of a program that exited with status 0.
	succeeded = "ok"
)

// Tree is a program and all that it starts. They live until End, or until Ordeal dies.
//
// The program's parent is a guard, which is a copy of Ordeal. On Linux it adopts every orphan, so a
// process stays in the tree even if it leaves its process group, as timeout and setsid do.
type Tree struct {
	lifeline      io.Closer
	exited, ended chan struct{}
	status        string
}

// StartTree starts argv with no shell and no terminal.
func StartTree(argv []string, output io.Writer) (*Tree, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	status, report, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()
	guard := &exec.Cmd{
		Path: self, Args: append([]string{guardName}, argv...), Env: Environ(), SysProcAttr: inSession(),
		Stdout: output, Stderr: output, ExtraFiles: []*os.File{report}, WaitDelay: time.Second,
	}
	t := &Tree{exited: make(chan struct{}), ended: make(chan struct{})}
	if t.lifeline, err = guard.StdinPipe(); err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start its guard: %w", err), status.Close())
	}
	go func() {
		text, _ := io.ReadAll(status) // a short report is no success
		_ = status.Close()
		t.status = string(text)
		close(t.exited)
		_ = guard.Wait() // it has said all that it knows
		close(t.ended)
	}()
	return t, nil
}

// Wait returns nil once the program itself has exited with status 0. What it started may live on.
func (t *Tree) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-t.exited:
	}
	switch t.status {
	case succeeded:
		return nil
	case "":
		return errors.New("its guard was killed")
	}
	return errors.New(t.status)
}

// End ends every process of the tree, and says whether they were all gone within limit. One of another
// user cannot be killed, and is only waited for.
func (t *Tree) End(limit time.Duration) bool {
	_ = t.lifeline.Close() // a second End finds it closed
	select {
	case <-t.ended:
		return true
	case <-time.After(limit):
		return false
	}
}

// Run runs argv with no shell and no terminal, so that Ctrl-C does not reach it. It leaves alone what
// the program starts in the background, unless ctx ends first.
func Run(ctx context.Context, argv []string, output io.Writer) error {
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Env, program.SysProcAttr, program.Stdout, program.Stderr = Environ(), inSession(), output, output
	program.Cancel, program.WaitDelay = func() error { return signalGroup(program.Process.Pid, kill) }, time.Second
	if err := program.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
