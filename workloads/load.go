package workloads

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// Env is what a Load needs from its run.
type Env struct {
	Seeds    []string
	Direct   func(ctx context.Context, network, addr string) (net.Conn, error)
	Topic    string
	Seed     int64
	Duration time.Duration
	Dir      string
	History  *history.Writer
}

// Load is a running workload.
type Load struct{}

func Start(context.Context, Config, Env) (*Load, error)    { return nil, errors.ErrUnsupported }
func (*Load) StopProducers()                               {}
func (*Load) Finish(context.Context) error                 { return errors.ErrUnsupported }
func (*Load) Close()                                       {}
func (*Load) Progress() (sent, acked, processed int64)     { return }
func (*Load) Grow(context.Context, func() error) error     { return errors.ErrUnsupported }
func (*Load) Coordinated() (group, transactionalID string) { return }
func (*Load) Break(context.Context, string, int, *rand.Rand) (string, func(context.Context) (bool, string, error), error) {
	return "", nil, errors.ErrUnsupported
}
