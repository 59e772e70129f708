package consume

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// txnTimeout bounds how long the transaction of a dead member can hold up readers.
const txnTimeout = 10 * time.Second

func (g *Group) tuning() environment.Tuning {
	c := g.Spec.Config
	return environment.Tuning{RequestTimeout: spec.Millis(c.RequestTimeout), RetryBackoff: spec.Millis(c.RetryBackoff), MetadataMaxAge: spec.Millis(c.MetadataMaxAge)}
}

// options translates Kafka's consumer properties.
func (m *member) options() []kgo.Opt {
	c := m.Spec.Config
	isolation := kgo.ReadUncommitted()
	if c.Isolation == spec.ReadCommitted {
		isolation = kgo.ReadCommitted()
	}
	opts := append(m.Options(m.life, m.label, m.tuning()),
		kgo.Dialer(m.life.Dial), kgo.FetchIsolationLevel(isolation),
		// The member applies auto.offset.reset itself, in start and reset.
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		// Without the markers, a member could not tell that it has reached the end of a log.
		kgo.KeepControlRecords(),
		kgo.FetchMaxWait(spec.Millis(c.FetchMaxWait)), kgo.FetchMinBytes(int32(c.FetchMinBytes)),
		kgo.FetchMaxBytes(int32(c.FetchMaxBytes)), kgo.FetchMaxPartitionBytes(int32(c.PartitionFetchBytes)),
		kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProduceRequestTimeout(spec.Millis(c.RequestTimeout)),
	)
	if m.Spec.Membership == spec.Manual {
		return opts
	}
	opts = append(opts,
		kgo.ConsumerGroup(m.id), kgo.ConsumeTopics(m.Spec.Topics(m.Topic)...), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.RebalanceTimeout(spec.Millis(c.MaxPollInterval)), kgo.AdjustFetchOffsetsFn(m.position),
		kgo.OnPartitionsAssigned(m.assigned), kgo.OnPartitionsRevoked(m.revoked), kgo.OnPartitionsLost(m.lost),
	)
	if m.Spec.Membership == spec.Static {
		opts = append(opts, kgo.InstanceID(m.TransactionalID(m.seat.index)))
	}
	if m.Spec.Commit == spec.Transactional {
		opts = append(opts, kgo.TransactionalID(m.TransactionalID(m.seat.index)), kgo.TransactionTimeout(txnTimeout))
	}
	if c.Protocol == spec.NewProtocol {
		// franz-go names the broker's assignor after its own balancer.
		return append(opts, kgo.ServerSideBalancer(), kgo.Balancers(map[string]kgo.GroupBalancer{
			"uniform": kgo.CooperativeStickyBalancer(), "range": kgo.RangeBalancer(),
		}[c.RemoteAssignor]))
	}
	return append(opts, kgo.SessionTimeout(spec.Millis(c.SessionTimeout)), kgo.HeartbeatInterval(spec.Millis(c.Heartbeat)),
		kgo.Balancers(map[spec.Assignor]kgo.GroupBalancer{
			spec.Range: kgo.RangeBalancer(), spec.RoundRobin: kgo.RoundRobinBalancer(),
			spec.Sticky: kgo.StickyBalancer(), spec.CooperativeSticky: kgo.CooperativeStickyBalancer(),
		}[c.Assignor]))
}
