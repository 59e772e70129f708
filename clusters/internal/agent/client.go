package agent

import (
	"context"
	"fmt"
	"io"
	"net/rpc"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/tunnel"
)

const (
	callTimeout = 30 * time.Second
	// partSize is how much of a file one call carries.
	partSize = 2 << 20
)

// Client calls an agent, and carries connections through it. It is safe for concurrent use.
type Client struct {
	*tunnel.Session

	name   string
	rpc    *rpc.Client
	lastID atomic.Int64
}

// NewClient returns a client of the agent that has these standard streams, which Close closes to make it exit.
// Errors call it the agent of name. allows says which ports of Ordeal's loopback it may reach.
func NewClient(name string, streams io.ReadWriteCloser, allows func(port uint16) bool) (*Client, error) {
	session, err := tunnel.Open(streams, allows)
	if err != nil {
		return nil, err
	}
	return &Client{Session: session, name: name, rpc: rpc.NewClient(session.Calls)}, nil
}

// call returns a value, and takes no pointer to fill, because an answer may come after the time-out.
func call[Reply any](ctx context.Context, c *Client, method string, args any) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var reply, none Reply
	select {
	case done := <-c.rpc.Go(protocol.Service+"."+method, args, &reply, nil).Done:
		return reply, done.Error
	case <-ctx.Done():
		return none, fmt.Errorf("the agent of %s did not answer: %w", c.name, ctx.Err())
	}
}

func (c *Client) do(ctx context.Context, method string, args any) error {
	_, err := call[bool](ctx, c, method, args)
	return err
}

// Describe says where the agent runs.
func (c *Client) Describe(ctx context.Context) (protocol.Machine, error) {
	return call[protocol.Machine](ctx, c, "Describe", true)
}

// SetPorts opens and closes ports of the agent's loopback. An open one leads to the same port of Ordeal's.
func (c *Client) SetPorts(ctx context.Context, open map[uint16]bool) error {
	return c.do(ctx, "SetPorts", open)
}

// Setup prepares the node's network namespace. It comes before any link fault.
func (c *Client) Setup(ctx context.Context, setup protocol.Setup) error {
	return c.do(ctx, "Setup", setup)
}

// HealFunc ends a fault, and returns what it hit: the packets that it dropped, the bytes that it held up, or flushes.
type HealFunc func(context.Context) (int64, error)

// DisruptLink starts a link fault, whose ID it chooses.
func (c *Client) DisruptLink(ctx context.Context, link protocol.Link) (HealFunc, error) {
	link.ID = c.lastID.Add(1)
	if err := c.do(ctx, "DisruptLink", link); err != nil {
		return nil, err
	}
	return func(ctx context.Context) (int64, error) { return call[int64](ctx, c, "HealLink", link) }, nil
}

// Write stores files that any user can change, since Kafka's user differs between images.
func (c *Client) Write(ctx context.Context, files protocol.Files) error {
	return c.do(ctx, "Write", files)
}

// Read returns the files below a folder, by their path from that folder.
func (c *Client) Read(ctx context.Context, dir string) (protocol.Files, error) {
	return call[protocol.Files](ctx, c, "Read", dir)
}

// List describes the files below a folder, by their path from that folder. One that does not exist has none.
func (c *Client) List(ctx context.Context, dir string) (map[string]protocol.FileInfo, error) {
	return call[map[string]protocol.FileInfo](ctx, c, "List", dir)
}

// Copy copies a file of any size.
func (c *Client) Copy(ctx context.Context, path string, w io.Writer) error {
	for part := (protocol.FilePart{Path: path, Size: partSize}); ; part.Offset += partSize {
		content, err := call[[]byte](ctx, c, "ReadAt", part)
		if err != nil {
			return err
		}
		if _, err := w.Write(content); err != nil || len(content) < partSize {
			return err
		}
	}
}

// MarkFlushed makes all that a log folder holds now safe from LoseTail.
func (c *Client) MarkFlushed(ctx context.Context, dir string) error {
	return c.do(ctx, "MarkFlushed", dir)
}

// LoseTail cuts unflushed bytes from the logs of a broker that is down.
func (c *Client) LoseTail(ctx context.Context, tail protocol.Tail) (protocol.Loss, error) {
	return call[protocol.Loss](ctx, c, "LoseTail", tail)
}

// Wipe removes a log folder, and returns the bytes of records that it held.
func (c *Client) Wipe(ctx context.Context, dir string) (int64, error) {
	return call[int64](ctx, c, "Wipe", dir)
}

// GateSyncs copies the agent to a path, from which it can start the node with protocol.Gated. It fails if the kernel
// or the container's profile does not let it control a process's flushes.
func (c *Client) GateSyncs(ctx context.Context, path string) error {
	return c.do(ctx, "GateSyncs", path)
}

// DisruptSyncs starts a fault in the flushes of a gated node. It chooses the fault's ID.
func (c *Client) DisruptSyncs(ctx context.Context, fault protocol.SyncFault) (HealFunc, error) {
	fault.ID = c.lastID.Add(1)
	if err := c.do(ctx, "DisruptSyncs", fault); err != nil {
		return nil, err
	}
	return func(ctx context.Context) (int64, error) { return call[int64](ctx, c, "HealSyncs", fault.ID) }, nil
}

// Fill takes all the room that a folder has left. It refuses one that is not a tmpfs of its own.
func (c *Client) Fill(ctx context.Context, dir string) error { return c.do(ctx, "Fill", dir) }

// Free undoes Fill.
func (c *Client) Free(ctx context.Context, dir string) error { return c.do(ctx, "Free", dir) }
