//go:build !classic_protocol

package main

import "github.com/twmb/franz-go/pkg/kgo"

// newProtocol opts into KIP-848. The library names the broker's assignor after its own balancer.
func newProtocol(assignor string) []kgo.Opt {
	if assignor == "range" {
		return []kgo.Opt{kgo.ServerSideBalancer(), kgo.Balancers(kgo.RangeBalancer())}
	}
	return []kgo.Opt{kgo.ServerSideBalancer()}
}
