package clusters

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Client returns a client that talks to the brokers directly, with no proxy. It first makes sure that the cluster
// answers and takes the credentials, which franz-go would try in silence for a long time.
func (r *Remote) Client(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	if _, _, err := r.discover(ctx); err != nil {
		return nil, err
	}
	own := []kgo.Opt{kgo.SeedBrokers(r.Bootstrap...), kgo.DisableClientMetrics()}
	if r.TLS != nil {
		own = append(own, kgo.DialTLSConfig(r.TLS))
	}
	if r.SASL != nil {
		own = append(own, kgo.SASL(r.SASL))
	}
	return kgo.NewClient(append(own, options...)...)
}
