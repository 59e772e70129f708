package clusters

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters/internal/embedded"
	"github.com/ordeal-harness/ordeal/clusters/internal/peer"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// The kinds of cluster.
const (
	Docker   = "docker"
	Embedded = "embedded"
	External = "external"
)

// Host says what a cluster runs on.
type Host struct {
	// Kind is Docker, Embedded or External.
	Kind string
	// Kafka is a full version, and Image the name of an image that holds Kafka. Both are for Docker.
	// With an Image, Kafka may be empty.
	Kafka, Image string
	// Remote is for External.
	Remote *Remote
}

// FindDocker returns nil if a Docker daemon answers, and otherwise says where it looked.
func FindDocker(ctx context.Context) error {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return err
	}
	return e.Close()
}

// For returns the host as a spec will use it: the spec's own version of Kafka outranks the host's.
func (h Host) For(s Spec) Host {
	if h.Kind != Docker {
		return h
	}
	if version, err := Version(s.Kafka); err == nil && version != h.Kafka {
		return Host{Kind: Docker, Kafka: version}
	}
	if h.Kafka == "" && h.Image == "" {
		h.Kafka = DefaultKafka
	}
	return h
}

// ZooKeeper says whether the spec runs with ZooKeeper here.
func (h Host) ZooKeeper(s Spec) bool { return h.Kind == Docker && s.zooKeeper(h.For(s).Kafka) }

// Cannot says why the spec cannot run here, or returns "".
func (h Host) Cannot(s Spec) string {
	if h.Kind == Docker {
		return s.unfit(h.For(s).Kafka)
	}
	switch {
	case h.Kind == External && h.Remote == nil:
		return "an external cluster needs its addresses"
	case h.Kind == External && len(s.Config) > 0:
		return "it changes broker settings, which Ordeal never does to an external cluster"
	case s.Kafka != "":
		return fmt.Sprintf("it needs real Kafka %s in Docker", s.Kafka)
	case s.Metadata == "zookeeper":
		return "ZooKeeper needs real Kafka in Docker"
	case len(s.Features) > 0:
		return "feature levels need real Kafka in Docker"
	}
	for _, name := range slices.Sorted(maps.Keys(s.Config)) {
		if !embedded.Honours(name) {
			return fmt.Sprintf("the broker setting %s needs real Kafka in Docker", name)
		}
	}
	if h.Kind == External {
		return h.Remote.unsafe(peer.Check())
	}
	return ""
}
