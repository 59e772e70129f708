package clusters

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/ordeal-harness/ordeal/clusters/internal/auth"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// discoverTimeout bounds the first contact with the user's own cluster.
const discoverTimeout = 8 * time.Second

// Remote says how to reach the user's own cluster.
type Remote struct {
	Bootstrap []string
	// TLS and SASL are nil where the listener wants none.
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// String gives the addresses, and never a credential.
func (r *Remote) String() string { return strings.Join(r.Bootstrap, ",") }

// unsafe says why the cluster must not be used, or returns "". gateErr is why the proxies cannot be closed to
// the machine's other users, if they cannot. A cluster that takes no credentials is open to them anyway.
func (r *Remote) unsafe(gateErr error) string {
	hasCertificate := r.TLS != nil && (len(r.TLS.Certificates) > 0 || r.TLS.GetClientCertificate != nil)
	if gateErr == nil || r.SASL == nil && !hasCertificate {
		return ""
	}
	return fmt.Sprintf("any user of this machine could reach the cluster with your credentials, through Ordeal's "+
		"loopback ports (%v); run Ordeal on Linux, in a container if need be", gateErr)
}

func (r *Remote) dialer() auth.Dialer { return auth.Dialer{TLS: r.TLS, SASL: r.SASL} }

// discover returns the cluster's id and its brokers' addresses, from the first bootstrap address to answer.
func (r *Remote) discover(ctx context.Context) (clusterID string, addresses map[int32]string, err error) {
	ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
	var tries sync.WaitGroup
	defer tries.Wait()
	defer cancel()
	failures := make([]error, len(r.Bootstrap))
	answers := make(chan *kmsg.MetadataResponse, len(r.Bootstrap))
	for i, addr := range r.Bootstrap {
		tries.Go(func() {
			answer, err := r.askMetadata(ctx, addr)
			if errors.Is(err, wire.ErrNoAnswer) && (r.TLS == nil || r.SASL == nil) {
				err = fmt.Errorf("%w; does it want TLS, a client certificate or SASL?", err)
			}
			failures[i] = fmt.Errorf("%s: %w", addr, err)
			answers <- answer
		})
	}
	for range r.Bootstrap {
		metadata := <-answers
		if metadata == nil {
			continue
		}
		addresses = map[int32]string{}
		for _, b := range metadata.Brokers {
			addresses[b.NodeID] = net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
		}
		return *metadata.ClusterID, addresses, nil
	}
	return "", nil, fmt.Errorf("cannot use the cluster at %w", errors.Join(failures...))
}

// askMetadata returns metadata that names a cluster and some brokers. Its connection lasts until ctx ends.
func (r *Remote) askMetadata(ctx context.Context, addr string) (*kmsg.MetadataResponse, error) {
	conn, err := r.dialer().Dial(ctx, addr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	answer, err := wire.Exchange(conn, &kmsg.MetadataRequest{Version: 4, Topics: []kmsg.MetadataRequestTopic{}})
	if err != nil {
		return nil, err
	}
	metadata := answer.(*kmsg.MetadataResponse)
	if len(metadata.Brokers) == 0 || metadata.ClusterID == nil {
		return nil, errors.New("its metadata has no brokers or no cluster id")
	}
	return metadata, nil
}
