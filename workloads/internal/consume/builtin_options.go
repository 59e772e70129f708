package consume

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// transactionTimeout bounds how long the transaction of a dead member can hold up readers.
const transactionTimeout = 10 * time.Second

// options translates Kafka's consumer properties.
func (c *builtInClient) options() []kgo.Opt {
	m := c.member
	config := c.spec.Config
	isolation := kgo.ReadUncommitted()
	if config.Isolation == spec.ReadCommitted {
		isolation = kgo.ReadCommitted()
	}
	opts := m.env.ClientOptions(m.lifetime, m.label, environment.Timing{
		RequestTimeout: spec.Millis(config.RequestTimeout),
		RetryBackoff:   spec.Millis(config.RetryBackoff),
		MetadataMaxAge: spec.Millis(config.MetadataMaxAge),
	})
	opts = append(opts,
		kgo.Dialer(m.lifetime.Dial),
		kgo.FetchIsolationLevel(isolation),
		// auto.offset.reset is applied in startOffset and reset.
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		// Without the markers, a member could not tell that it has reached the end of a log.
		kgo.KeepControlRecords(),
		kgo.FetchMaxWait(spec.Millis(config.FetchMaxWait)),
		kgo.FetchMinBytes(int32(config.FetchMinBytes)),
		kgo.FetchMaxBytes(int32(config.FetchMaxBytes)),
		kgo.FetchMaxPartitionBytes(int32(config.PartitionFetchBytes)),
		kgo.Rack(config.Rack),
		kgo.RecheckPreferredReplicaInterval(spec.Millis(config.MetadataMaxAge)), // as Java's client does
		kgo.ProducerLinger(0),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProduceRequestTimeout(spec.Millis(config.RequestTimeout)),
	)
	if c.spec.Membership == spec.Manual {
		return opts
	}
	return slices.Concat(opts, c.groupOptions(), protocolOptions(config))
}

func (c *builtInClient) groupOptions() []kgo.Opt {
	m := c.member
	opts := []kgo.Opt{
		kgo.ConsumerGroup(m.group.id),
		kgo.ConsumeTopics(c.spec.Topics(m.env.Topic)...),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.RebalanceTimeout(spec.Millis(c.spec.Config.MaxPollInterval)),
		kgo.AdjustFetchOffsetsFn(c.adjustOffsets),
		kgo.OnPartitionsAssigned(c.onAssigned),
		kgo.OnPartitionsRevoked(c.onRevoked),
		kgo.OnPartitionsLost(c.onLost),
	}
	id := m.group.InstanceID(m.slot.index)
	if c.spec.Membership == spec.Static {
		opts = append(opts, kgo.InstanceID(id))
	}
	if m.transactional() {
		opts = append(opts, environment.TransactionOptions(id, transactionTimeout)...)
	}
	return opts
}

func protocolOptions(config spec.ConsumerConfig) []kgo.Opt {
	if config.Protocol == spec.NewProtocol {
		// franz-go names the broker's assignor after its own balancer.
		remote := map[string]kgo.GroupBalancer{
			"uniform": kgo.CooperativeStickyBalancer(),
			"range":   kgo.RangeBalancer(),
		}
		return []kgo.Opt{kgo.ServerSideBalancer(), kgo.Balancers(remote[config.RemoteAssignor])}
	}
	classic := map[spec.Assignor]kgo.GroupBalancer{
		spec.Range:             kgo.RangeBalancer(),
		spec.RoundRobin:        kgo.RoundRobinBalancer(),
		spec.Sticky:            kgo.StickyBalancer(),
		spec.CooperativeSticky: kgo.CooperativeStickyBalancer(),
	}
	return []kgo.Opt{
		kgo.SessionTimeout(spec.Millis(config.SessionTimeout)),
		kgo.HeartbeatInterval(spec.Millis(config.Heartbeat)),
		kgo.Balancers(classic[config.Assignor]),
	}
}
