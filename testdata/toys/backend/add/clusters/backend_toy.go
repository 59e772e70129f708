package clusters

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters/internal/embedded"
)

// toyBackend runs kfake. It implements no optional interface, so only faults of clients and of the wire run on it.
type toyBackend struct{ fake *embedded.Cluster }

func (*toyBackend) info() backendInfo {
	return backendInfo{kind: "toy", title: "the toy cluster", inProcess: true}
}

func (*toyBackend) unsupported(_ Host, s Spec) string {
	if len(s.Config) > 0 {
		return "the toy cluster takes no broker settings"
	}
	return ""
}

func (t *toyBackend) start(ctx context.Context, c *Cluster) (err error) {
	if err := c.openProxies(c.spec.brokerIDs()); err != nil {
		return err
	}
	c.settings = groupSettings()
	// Each broker must advertise its proxy's address, and each proxy be given its broker's. Start does both.
	t.fake, err = embedded.Start(c.proxies, c.settings)
	if err != nil {
		return err
	}
	return c.awaitStart(ctx)
}

func (t *toyBackend) close() error {
	if t.fake != nil {
		t.fake.Close()
	}
	return nil
}
