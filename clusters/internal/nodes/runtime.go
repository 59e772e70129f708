package nodes

import (
	"context"
	"io"
	"net/netip"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// Runtime is where the nodes of one Config run.
type Runtime interface {
	// Host returns that of a node. It may be used while Prepare is under way.
	Host(id int32) Host
	// Prepare makes every host ready: it calls its agent's Setup, and under Config.Syncs GateSyncs with GateFile. Until
	// Close, it tells lost of a host that goes away.
	Prepare(ctx context.Context, lost func(error)) error
	// Close removes all that was made for the nodes.
	Close() error
}

// Host is one node's address, disk and agent. They outlive the node's programs.
type Host interface {
	// Ready waits until Prepare is done with this host.
	Ready(ctx context.Context) (*agent.Client, netip.Addr, error)
	// Create makes a program that sees the host's network, and its disk at protocol.Root. No other of the cluster's has
	// that name.
	Create(ctx context.Context, name string, from image.Image, command Command) (Program, error)
}

// Command returns a program's arguments on an architecture, which is named as GOARCH does.
type Command func(architecture string) []string

// Program is a command of an image, which can be started again when it has ended.
type Program interface {
	// Start returns a function that waits for the exit status, until watching ends.
	Start(ctx, watching context.Context) (exit func() (int, error), err error)
	// Signal sends SIGTERM or SIGKILL.
	Signal(ctx context.Context, name string) error
	// Freeze stops or continues all its threads. Frozen asks the runtime whether they are stopped.
	Freeze(ctx context.Context, frozen bool) error
	Frozen(ctx context.Context) (bool, error)
	// Log copies what all its starts have printed since a time, which may be zero. Each line begins with its time.
	Log(ctx context.Context, since time.Time, w io.Writer) error
	// Tail quotes the end of that, for an error message.
	Tail(ctx context.Context) string
}
