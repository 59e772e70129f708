package clusters

import "fmt"

// Host says what a cluster runs on. One of an unknown Kind has no capability, and can run nothing.
type Host struct {
	// Kind is one of [Kinds].
	Kind string
	// Kafka is a full version, and Image the name of an image that holds Kafka. Both are for a back end that
	// can run any version. With an Image, Kafka may be empty.
	Kafka, Image string
	// Remote is for a shared cluster.
	Remote *Remote
	// Namespace is for a back end that is a guest on Kubernetes.
	Namespace Namespace
}

// Kinds returns the name of each back end.
func Kinds() []string {
	var kinds []string
	for _, b := range backends() {
		kinds = append(kinds, b.info().kind)
	}
	return kinds
}

// backend returns a new back end of the host's kind, or nil if there is no such kind.
func (h Host) backend() backend {
	for _, b := range backends() {
		if b.info().kind == h.Kind {
			return b
		}
	}
	return nil
}

func (h Host) info() backendInfo {
	if b := h.backend(); b != nil {
		return b.info()
	}
	return backendInfo{}
}

// Shared says that the cluster is not Ordeal's own: others may use it, and it outlives the run.
func (h Host) Shared() bool { return h.info().shared }

// Guest says that the cluster runs in a [Namespace], which others may use too.
func (h Host) Guest() bool { return h.info().guest }

// InProcess says that the brokers keep their logs in Ordeal's own memory.
func (h Host) InProcess() bool { return h.info().inProcess }

// For returns the host as a spec will use it: the spec's own version of Kafka outranks the host's.
func (h Host) For(s Spec) Host {
	if !is[versionHost](h.backend()) {
		return h
	}
	if version, err := Version(s.Kafka); err == nil && version != h.Kafka {
		return Host{Kind: h.Kind, Kafka: version, Namespace: h.Namespace}
	}
	if h.Kafka == "" && h.Image == "" {
		h.Kafka = DefaultKafka
	}
	return h
}

// ZooKeeper says whether the spec runs with ZooKeeper here.
func (h Host) ZooKeeper(s Spec) bool { return h.Has(Controllers) && s.zooKeeper(h.For(s).Kafka) }

// Cannot says why the spec cannot run here, or returns "".
func (h Host) Cannot(s Spec) string {
	b := h.backend()
	switch {
	case b == nil:
		return unknownKind(h.Kind).Error()
	case s.Kafka != "" && !is[versionHost](b):
		return fmt.Sprintf("it is about Kafka %s, so it %s", s.Kafka, needs(is[versionHost]))
	case s.Metadata == "zookeeper" && !h.Has(Controllers):
		return "ZooKeeper " + h.Lacks(Controllers)
	case len(s.Racks) > 0 && !h.Has(Racks):
		return "cluster.racks " + h.Lacks(Racks)
	case len(s.Features) > 0 && !h.Has(Controllers):
		return "setting feature levels " + h.Lacks(Controllers)
	}
	return b.unsupported(h.For(s), s)
}
