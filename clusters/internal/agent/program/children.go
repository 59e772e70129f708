package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

const (
	// watchTimeout ends a watch of a silent process, well before Ordeal gives up on the call.
	watchTimeout = 10 * time.Second
	// writesHeld is how many of a process's writes may wait for Ordeal to fetch them.
	writesHeld = 4096
	// stopTimeout is how long a SIGSTOP may take to show.
	stopTimeout = time.Second
)

// children are the processes that the agent has started. They end with its container.
type children struct {
	// byID holds each *child until its end has been reported.
	byID sync.Map
}

type child struct {
	process *os.Process
	// output is closed when the process has ended, and status is set by then.
	output chan []byte
	status int
}

func (c *child) Write(p []byte) (int, error) {
	c.output <- bytes.Clone(p)
	return len(p), nil
}

func (cs *children) start(command protocol.Command) error {
	c := &child{output: make(chan []byte, writesHeld)}
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Dir = command.Dir
	cmd.Env = append(cmd.Environ(), command.Env...)
	cmd.Stdout, cmd.Stderr = c, c
	cmd.WaitDelay = time.Second // a child of its own may keep the pipe open
	if err := cmd.Start(); err != nil {
		return err
	}
	c.process = cmd.Process
	cs.byID.Store(command.ID, c)
	go func() {
		defer close(c.output)
		_ = cmd.Wait() // the state says it all
		c.status = cmd.ProcessState.ExitCode()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			c.status = 128 + int(status.Signal())
		}
	}()
	return nil
}

func (cs *children) find(id int64) *child {
	found, _ := cs.byID.Load(id)
	c, _ := found.(*child)
	return c
}

// watch waits for a process to print or to end.
func (cs *children) watch(id int64) (output protocol.Output, err error) {
	c := cs.find(id)
	if c == nil {
		return output, fmt.Errorf("there is no process %d", id)
	}
	select {
	case text, open := <-c.output:
		if !open {
			cs.byID.Delete(id)
			return protocol.Output{Exited: true, Status: c.status}, nil
		}
		output.Text = text
	case <-time.After(watchTimeout):
	}
	for range len(c.output) {
		output.Text = append(output.Text, <-c.output...)
	}
	return output, nil
}

func (cs *children) signal(s protocol.Signal) error {
	c := cs.find(s.ID)
	if c == nil {
		return nil
	}
	if err := c.process.Signal(unix.SignalNum(s.Name)); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

func (cs *children) stopped(id int64) bool {
	c := cs.find(id)
	for deadline := time.Now().Add(stopTimeout); c != nil && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Pid))
		if err != nil || bytes.Contains(status, []byte("State:\tT")) {
			return err == nil
		}
	}
	return false
}
