package protocol

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const maxLine = 4 << 20

// The errors of Receive. Each completes a sentence that starts with the driver's name.
var (
	ErrEnded   = errors.New("ended")
	ErrTimeout = errors.New("gave no answer in time")
	ErrBadLine = errors.New("which the protocol does not allow there")
)

// Process is a running driver. One goroutine at a time may call Receive, and any may call the rest.
type Process struct {
	// lastError is the text of the latest `error` line, which often explains a later failure.
	lastError atomic.Pointer[string]

	child         *child.Process
	log           *child.Log
	stdin, stdout *os.File
	lines         *bufio.Scanner
}

// Start runs a driver's command until ctx ends. log takes its stderr, and its secrets are masked in
// all text that comes from the driver.
func Start(ctx context.Context, command []string, log *child.Log) (*Process, error) {
	childStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdin.Close()
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childStdout.Close()
	process, err := child.Start(ctx, command, nil, childStdin, childStdout, log)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	return &Process{child: process, log: log, stdin: stdin, stdout: stdout, lines: lines}, nil
}

// AwaitReady reads the driver's first line, which must name the client's version.
func (p *Process) AwaitReady(client drivers.Client, timeout time.Duration) error {
	p.SetDeadline(time.Now().Add(timeout))
	defer p.SetDeadline(time.Time{})
	ready, err := p.Receive(Ready)
	if err != nil || client.Manifest().ReportsOtherVersion {
		return err
	}
	if strings.TrimPrefix(ready.Text, "v") != strings.TrimPrefix(client.Version(), "v") {
		return fmt.Errorf("runs version %s", spelling.Quote(ready.Text))
	}
	return nil
}

// Open gives the driver its properties, and then the command that opens its client, such as "producer TOPIC".
func (p *Process) Open(command string, properties map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p.Send("set " + name + " " + properties[name])
	}
	p.Send(command)
}

// Send writes a command. If the driver has ended or does not read, Receive reports that.
func (p *Process) Send(command string) { _, _ = p.stdin.WriteString(command + "\n") }

// Receive returns the next line, which must start with one of these words. After an error the process
// can only be closed.
func (p *Process) Receive(expected ...string) (Line, error) {
	if !p.lines.Scan() || p.lines.Err() != nil { // after an error, Scan returns the unfinished line too
		return Line{}, scanError(p.lines.Err())
	}
	line, valid := parse(p.lines.Text())
	if !valid || !slices.Contains(expected, line.Word) {
		return Line{}, fmt.Errorf("said %s, %w", spelling.Quote(p.log.Secrets.Mask(p.lines.Text())), ErrBadLine)
	}
	line.Text = p.log.Secrets.MaskMessage(line.Text)
	if line.Word == Error {
		p.lastError.Store(&line.Text)
	}
	return line, nil
}

func scanError(err error) error {
	switch {
	case err == nil:
		return ErrEnded
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrTimeout
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("said a line of over %d MiB, %w", maxLine>>20, ErrBadLine)
	}
	return fmt.Errorf("gave no line: %w", err)
}

// SetDeadline bounds Send and Receive, even a call that is waiting. The zero time removes the bound.
func (p *Process) SetDeadline(t time.Time) {
	_ = p.stdin.SetDeadline(t) // it fails only after Close
	_ = p.stdout.SetDeadline(t)
}

// Freeze stops the driver with SIGSTOP, or lets it continue. If it has ended, Receive reports that.
func (p *Process) Freeze(frozen bool) { _ = p.child.Freeze(frozen) }

// CloseInput ends the driver's stdin, which tells it to exit.
func (p *Process) CloseInput() { _ = p.stdin.Close() }

// Abort ends a driver that has failed, and adds its exit status and the end of its stderr to the cause.
func (p *Process) Abort(cause error) error {
	// A driver that has just closed its output gets a moment to exit, so that the status is its own.
	kill := time.AfterFunc(time.Second, p.child.Kill)
	defer kill.Stop()
	status := p.child.Wait()
	if text := p.lastError.Load(); text != nil {
		return fmt.Errorf("%w (%s). Its last error was %.300q. %s", cause, status, *text, p.Tail())
	}
	return fmt.Errorf("%w (%s). %s", cause, status, p.Tail())
}

// Tail quotes the end of what the driver printed on stderr.
func (p *Process) Tail() string { return p.log.Tail() }

// Close kills the driver, and waits for its end.
func (p *Process) Close() {
	p.child.Kill()
	p.child.Wait()
	p.log.Flush()
	p.CloseInput()
	_ = p.stdout.Close()
}
