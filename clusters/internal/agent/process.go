package agent

import (
	"context"
	"io"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// Process is a program that an agent has started.
type Process struct {
	agent *Client
	id    int64
}

// Start starts a command, whose ID it chooses. Wait must follow, or the process blocks on its output.
func (c *Client) Start(ctx context.Context, command protocol.Command) (*Process, error) {
	command.ID = c.lastID.Add(1)
	if err := c.do(ctx, "Start", command); err != nil {
		return nil, err
	}
	return &Process{agent: c, id: command.ID}, nil
}

// Wait copies the process's output until it ends, and returns its exit status.
func (p *Process) Wait(ctx context.Context, w io.Writer) (status int, err error) {
	for {
		output, err := call[protocol.Output](ctx, p.agent, "Watch", p.id)
		if err != nil {
			return 0, err
		}
		if _, err := w.Write(output.Text); err != nil || output.Exited {
			return output.Status, err
		}
	}
}

// Signal sends one of the signals of protocol.Signal. It does nothing to a process that has ended.
func (p *Process) Signal(ctx context.Context, name string) error {
	return p.agent.do(ctx, "Signal", protocol.Signal{ID: p.id, Name: name})
}

// Stopped says whether the kernel reports the process as stopped. It waits a moment for a SIGSTOP to take effect.
func (p *Process) Stopped(ctx context.Context) (bool, error) {
	return call[bool](ctx, p.agent, "Stopped", p.id)
}
