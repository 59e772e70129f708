package dockerapi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/docker/docker/client"
)

// answerTimeout bounds every call to a daemon that has hung, where Promptly does not.
const answerTimeout = 3 * time.Minute

// ErrNoDaemon says that none is installed or running. Any other error of Connect is that of a daemon that is broken.
var ErrNoDaemon = errors.New("no Docker daemon answers")

// Engine is a connection to a Docker daemon.
type Engine struct {
	*client.Client

	place place
	// hung is set once Promptly has given up.
	hung atomic.Bool
}

// Connect finds the daemon, and checks that it answers.
func Connect(ctx context.Context) (*Engine, error) {
	places, err := locate()
	if err != nil {
		return nil, err
	}
	return connectFirst(ctx, places)
}

// connectFirst returns the first daemon that answers. If none does, a broken one outranks those that are absent.
func connectFirst(ctx context.Context, places []place) (*Engine, error) {
	var failure error
	for _, p := range places {
		e, err := connect(ctx, p)
		if err == nil || errors.Is(err, ErrHung) || ctx.Err() != nil {
			return e, err
		}
		if failure == nil || errors.Is(failure, ErrNoDaemon) && !errors.Is(err, ErrNoDaemon) {
			failure = err
		}
	}
	return nil, failure
}

func connect(ctx context.Context, p place) (*Engine, error) {
	api, err := newClient(p)
	if err != nil {
		return nil, fmt.Errorf("the Docker daemon at %s cannot be used: %w", p, err)
	}
	e := &Engine{Client: api, place: p}
	err = e.Promptly(ctx, "ask for its version", func(ctx context.Context) error {
		ping, err := api.Ping(ctx)
		if err != nil {
			return p.explain(err)
		}
		if ping.OSType == "windows" {
			return fmt.Errorf("the Docker daemon at %s runs Windows containers; switch it to Linux ones", p)
		}
		api.NegotiateAPIVersionPing(ping)
		return nil
	})
	if err != nil {
		_ = api.Close()
		return nil, err
	}
	return e, nil
}

// Address says where the daemon is, and how it was found.
func (e *Engine) Address() string { return e.place.String() }

func newClient(p place) (*client.Client, error) {
	options, err := p.ClientOpts()
	if err != nil {
		return nil, err
	}
	if !p.isSocket() && p.TLSData == nil {
		options = append([]client.Opt{client.WithTLSClientConfigFromEnv()}, options...)
	}
	return client.NewClientWithOpts(append(options, func(c *client.Client) error {
		if transport, ok := c.HTTPClient().Transport.(*http.Transport); ok {
			transport.ResponseHeaderTimeout = answerTimeout
		}
		return nil
	})...)
}

// explain gives the cause and the remedy of a ping that failed.
func (p place) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("this user may not use the Docker daemon at %s: join the group that owns its socket, "+
			"which in a container takes --group-add", p)
	case client.IsErrConnectionFailed(err) && (p.isSocket() || p.guess) && p.refuses():
		return fmt.Errorf("%w at %s: start Docker, or Podman's socket, or set DOCKER_HOST", ErrNoDaemon, p)
	}
	return fmt.Errorf("the Docker daemon at %s cannot be used; check its address, and that `docker info` works: %w",
		p, err)
}

// refuses tells a place where nothing listens from one that hangs up, or whose backlog is full.
// The client gives one error for all.
func (p place) refuses() bool {
	address, err := client.ParseHostURL(p.Host)
	if err != nil {
		return false
	}
	conn, err := net.DialTimeout(address.Scheme, address.Host, time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err != nil && !errors.Is(err, syscall.EAGAIN)
}
