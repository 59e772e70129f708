package clusters

import (
	"context"
	"io"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
)

// backends lists the back ends, in the order in which Auto tries them. Each call makes new ones.
func backends() []backend {
	return []backend{
		&dockerBackend{},
		&kubernetesBackend{},
		&embeddedBackend{},
		&externalBackend{},
	}
}

// backend is a place where brokers run. One value serves one cluster. Its zero value must answer info and
// unsupported, because runs are planned before anything starts.
//
// A back end may also implement the optional interfaces below, and those of capability.go.
type backend interface {
	info() backendInfo
	// unsupported says why the spec cannot run here, or returns "". It must refuse any broker setting that it
	// would ignore. Versions, ZooKeeper and feature levels are refused for it if it lacks their interfaces.
	unsupported(h Host, s Spec) string
	// start calls c.openProxies, puts a broker behind each proxy, and returns when they serve, for which there
	// is c.awaitStart. It records in c.settings what differs from Kafka's defaults.
	start(ctx context.Context, c *Cluster) error
	// close removes all that start made. It is called after a failed start too.
	close() error
}

// backendInfo describes a back end.
type backendInfo struct {
	// kind is its name for --cluster, in lower case.
	kind string
	// title is how messages refer to it. It follows "needs".
	title string
	// auto lets Auto choose it.
	auto bool
	// shared and inProcess are explained at the methods of Host with those names.
	shared, inProcess bool
	// guest says that it runs in a [Namespace]. No message suggests it, as that takes the leave of a cluster's owner.
	guest bool
	// reusable says that its clusters start slowly enough to be worth keeping for the next run.
	reusable bool
}

// prober is a back end that some machines cannot run.
type prober interface {
	// probe returns nil if this machine can.
	probe(ctx context.Context) error
	// absence says in a few words that a probe failed because this machine has no such thing. It returns "" for one
	// that is there and broken, which Auto must not pass over.
	absence(err error) string
}

// restricted is a back end whose host may not allow all that it could do.
type restricted interface {
	// forbids returns "", or the end of a sentence as [Host.Lacks] does. The zero value must answer it.
	forbids(h Host, c Capability) string
}

// machineHost is a back end whose nodes may have other cores and memory than this process.
type machineHost interface {
	// room returns that machine's cores, and how many nodes its free memory holds. The zero value must answer it.
	room(ctx context.Context) (cores, nodes int, err error)
}

// monitor is a back end whose nodes can die by themselves. See [Cluster.Dead] and [Cluster.Death].
type monitor interface {
	dead() <-chan struct{}
	death() error
}

// logSource is a back end that has its nodes' logs.
type logSource interface {
	// logs returns a function that copies each log, by a name that can be a file's.
	logs(ctx context.Context, since time.Time) map[string]func(io.Writer) error
}

// topicCreator is a back end that creates topics in its own way. Others get Cluster.createTopic.
type topicCreator interface {
	createTopic(ctx context.Context, topic admin.NewTopic) error
}
