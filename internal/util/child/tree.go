package child

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

//go:embed tree_guard.sh
var treeGuard string

// Tree is a program and all that it starts. They live until End, or until Ordeal dies.
//
// On Linux, a process belongs to the tree if it is in the program's session or has inherited a variable that marks
// the tree. So it stays in if it leaves its group, as under timeout, or its session, as under setsid. Only one that
// both leaves the session and clears its environment escapes. Elsewhere the tree is the program's process group.
type Tree struct {
	// Closing lifeline tells the guard to end the tree.
	lifeline io.Closer
	// exited is closed when the program has exited with status, and ended when the whole tree is gone.
	exited, ended chan struct{}
	status        error
}

// StartTree starts argv with no terminal. No shell interprets its words.
func StartTree(argv []string, output io.Writer) (*Tree, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, err
	}
	lifeline, errLifeline := newPipe()
	guardAlive, errGuard := newPipe()
	printed, errPrinted := newPipe()
	defer closeAll(lifeline.reader, guardAlive.writer, printed.writer)

	marker := "ORDEAL_COMMAND_" + rand.Text()
	program := exec.Command("/bin/sh", append([]string{"-c", treeGuard, "ordeal-guard", marker}, argv...)...)
	program.Env = append(environ(), marker+"=1")
	program.SysProcAttr = inSession()
	program.Stdout, program.Stderr = printed.writer, printed.writer
	program.ExtraFiles = []*os.File{lifeline.reader, guardAlive.writer}
	err := errors.Join(errLifeline, errGuard, errPrinted)
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		closeAll(lifeline.writer, guardAlive.reader, printed.reader)
		return nil, fmt.Errorf("start its guard: %w", err)
	}

	t := &Tree{lifeline: lifeline.writer, exited: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		t.status = program.Wait()
		close(t.exited)
	}()
	go func() {
		defer close(t.ended)
		defer closeAll(guardAlive.reader, printed.reader)
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = io.Copy(output, printed.reader) })
		_, _ = io.Copy(io.Discard, guardAlive.reader)
		// A process that has escaped may keep the output open for ever.
		_ = printed.reader.SetReadDeadline(time.Now().Add(time.Second))
		copying.Wait()
	}()
	return t, nil
}

type pipe struct{ reader, writer *os.File }

func newPipe() (pipe, error) {
	reader, writer, err := os.Pipe()
	return pipe{reader, writer}, err
}

// closeAll closes ends of pipes, which have nothing to flush. Any may be nil.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Wait returns nil once the program itself has exited with status 0. What it started may live on.
func (t *Tree) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-t.exited:
		return t.status
	}
}

// End ends every process of the tree, and reports whether they were all gone within limit. A process of another
// user cannot be killed, and is only waited for.
func (t *Tree) End(limit time.Duration) bool {
	_ = t.lifeline.Close() // A second End finds it closed.
	select {
	case <-t.ended:
		return true
	case <-time.After(limit):
		return false
	}
}

// Run runs argv with no shell and no terminal, so that Ctrl-C does not reach it. It leaves alone what the program
// starts in the background, unless ctx ends first.
func Run(ctx context.Context, argv []string, output io.Writer) error {
	return RunWith(ctx, argv, nil, output)
}

// RunWith is Run with env added to Ordeal's own environment.
func RunWith(ctx context.Context, argv, env []string, output io.Writer) error {
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Env = append(environ(), env...)
	program.SysProcAttr = inSession()
	program.Stdout, program.Stderr = output, output
	program.Cancel = func() error { return signalGroup(program.Process.Pid, kill) }
	program.WaitDelay = time.Second
	if err := program.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
