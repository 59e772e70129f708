package child

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// groupGuard leads a Process's group, and kills it when its input closes. No text of the user's reaches this shell.
const groupGuard = `trap "" HUP TERM; read -r _; kill -9 0`

// PasswordVariable may hold the password of an external cluster. No child inherits it.
const PasswordVariable = "ORDEAL_SASL_PASSWORD"

// environ returns the environment that a child inherits.
func environ() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, PasswordVariable+"=")
	})
}

// Process is a running program.
type Process struct {
	guard *exec.Cmd
	kill  context.CancelFunc
	ended chan struct{}
	state *os.ProcessState
	// lingerUntil, if set, lets the rest of the group outlive the program until it is closed.
	lingerUntil atomic.Pointer[chan struct{}]
	// cutShort says that the rest was killed before that.
	cutShort bool
}

// Start starts argv with no shell, and with env added to Ordeal's own environment. It is killed when
// ctx ends. stdin may be nil.
func Start(ctx context.Context, argv, env []string, stdin io.Reader, stdout, stderr io.Writer) (*Process, error) {
	p := &Process{guard: exec.Command("/bin/sh", "-c", groupGuard), ended: make(chan struct{})}
	p.guard.SysProcAttr = inGroup(0)
	lifeline, err := p.guard.StdinPipe()
	if err == nil {
		err = p.guard.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the guard of %s: %w", argv[0], err)
	}
	ctx, p.kill = context.WithCancel(ctx)
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Env = append(environ(), env...)
	program.SysProcAttr = inGroup(p.guard.Process.Pid)
	program.Stdin, program.Stdout, program.Stderr = stdin, stdout, stderr
	program.Cancel = func() error { return p.signal(kill) }
	program.WaitDelay = time.Second
	stopGuard := func() {
		p.kill()
		_ = lifeline.Close()
		_ = p.guard.Wait() // it has killed itself
	}
	if err := program.Start(); err != nil {
		stopGuard()
		return nil, err
	}
	go func() {
		_ = program.Wait() // ProcessState holds the outcome.
		p.state = program.ProcessState
		if until := p.lingerUntil.Load(); until != nil {
			select {
			case <-*until:
			case <-ctx.Done():
				p.cutShort = true
			}
		}
		stopGuard()
		close(p.ended)
	}()
	return p, nil
}

func (p *Process) signal(s syscall.Signal) error { return signalGroup(p.guard.Process.Pid, s) }

// Kill sends SIGKILL.
func (p *Process) Kill() { p.kill() }

// Wait returns how the program ended, such as "exit status 1" or "signal: killed".
func (p *Process) Wait() string {
	<-p.ended
	return p.state.String()
}

// Succeeded waits like Wait, and reports whether the program exited with status 0.
func (p *Process) Succeeded() bool {
	<-p.ended
	return p.state.Success()
}

// Killed waits like Wait, and reports whether SIGKILL ended the program. A shell reports that as exit status 137.
func (p *Process) Killed() bool {
	<-p.ended
	status, known := p.state.Sys().(syscall.WaitStatus)
	signaled := known && status.Signaled() && status.Signal() == kill
	return signaled || p.cutShort || p.state.ExitCode() == 128+int(kill)
}

// Freeze stops the program, or lets it go on.
func (p *Process) Freeze(frozen bool) error {
	select {
	case <-p.ended:
		return os.ErrProcessDone
	default:
	}
	if !frozen {
		return p.signal(resume)
	}
	if err := p.signal(stop); err != nil {
		return err
	}
	return p.guard.Process.Signal(resume)
}
