package embedded

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/kfakeconn"
	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
)

// rehashes bounds the search for a placement of coordinators that avoids the dead brokers.
const rehashes = 2000

// Cluster is a running kfake.
type Cluster struct {
	fake    *kfake.Cluster
	brokers []int32
	log     logBuffer
	// coordinated holds the groups and transactional ids that clients have looked up.
	coordinated sync.Map

	mu     sync.Mutex
	down   map[int32]int
	topics []string
}

// Honours says whether kfake acts on a broker setting.
func Honours(setting string) bool {
	return slices.Contains([]string{
		"group.consumer.heartbeat.interval.ms", "group.consumer.session.timeout.ms", "group.max.size",
		"group.min.session.timeout.ms", "message.max.bytes", "transaction.max.timeout.ms",
	}, setting)
}

// advertising is a listener that gives its proxy's address as its own.
type advertising struct {
	net.Listener
	proxy *wire.Proxy
}

func (l advertising) Addr() net.Addr { return l.proxy.Addr() }

// Accept outlasts a lack of open files, since kfake closes a broker's port for good at the first error.
func (l advertising) Accept() (net.Conn, error) {
	conn, err := openfiles.Accept(l.Listener)
	if err != nil {
		return nil, err
	}
	return kfakeconn.Wrap(conn), nil
}

// Start starts a broker behind each proxy. The proxies' ids count from 1.
func Start(proxies map[int32]*wire.Proxy, settings map[string]string) (*Cluster, error) {
	c := &Cluster{brokers: slices.Sorted(maps.Keys(proxies)), down: map[int32]int{}}
	minSession, err := strconv.Atoi(settings["group.min.session.timeout.ms"])
	if err != nil {
		return nil, fmt.Errorf("read group.min.session.timeout.ms: %w", err)
	}
	// kfake counts its brokers from 0, so it gets one more, and loses the first.
	next := int32(0)
	listen := func(string, string) (net.Listener, error) {
		proxy := proxies[next]
		next++
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil || proxy == nil {
			return listener, err
		}
		// kfake may start no session timer for a member that it could not answer, which then holds
		// its group up for the whole rebalance time-out, or keeps its partitions for good.
		proxy.AwaitJoins.Store(true)
		proxy.SetUpstream(listener.Addr().String())
		return advertising{listener, proxy}, nil
	}
	c.fake, err = kfake.NewCluster(
		kfake.NumBrokers(len(proxies)+1), kfake.ListenFn(listen), kfake.BrokerConfigs(settings),
		kfake.GroupMinSessionTimeout(time.Duration(minSession)*time.Millisecond), kfake.WithLogger(&c.log))
	if err != nil {
		return nil, fmt.Errorf("start the embedded cluster: %w", err)
	}
	if err := c.fake.RemoveNode(0); err != nil {
		c.Close()
		return nil, err
	}
	c.fake.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), c.answerEpochs)
	c.fake.ControlKey(kmsg.FindCoordinator.Int16(), c.noteLookup)
	c.log.printf("started brokers %v", c.brokers)
	return c, nil
}

// noteLookup leaves the answer to kfake. Before version 4, a request has one key and no list.
func (c *Cluster) noteLookup(r kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive // kfake's signature
	request := r.(*kmsg.FindCoordinatorRequest)
	if request.Version < 4 {
		c.coordinated.Store(request.CoordinatorKey, true)
	}
	for _, key := range request.CoordinatorKeys {
		c.coordinated.Store(key, true)
	}
	return nil, nil, false
}

// answerEpochs tells a consumer that nothing was truncated, which is always so here. kfake's own
// answer, for a new leader that has no writes yet, makes clients rewind and see false duplicates.
func (c *Cluster) answerEpochs(r kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive // kfake's signature
	c.fake.KeepControl()
	request := r.(*kmsg.OffsetForLeaderEpochRequest)
	response := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
	for _, t := range request.Topics {
		topic := kmsg.OffsetForLeaderEpochResponseTopic{Topic: t.Topic}
		for _, p := range t.Partitions {
			info := c.fake.PartitionInfo(t.Topic, p.Partition)
			if info == nil {
				return nil, nil, false
			}
			topic.Partitions = append(topic.Partitions, kmsg.OffsetForLeaderEpochResponseTopicPartition{
				Partition: p.Partition, LeaderEpoch: p.LeaderEpoch, EndOffset: info.HighWatermark,
			})
		}
		response.Topics = append(response.Topics, topic)
	}
	return response, nil, true
}

// Place gives each partition of a new topic to the first of its replicas.
func (c *Cluster) Place(topic string, placement [][]int32) error {
	c.mu.Lock()
	c.topics = append(c.topics, topic)
	c.mu.Unlock()
	for p, replicas := range placement {
		if err := c.Lead(topic, int32(p), replicas[0]); err != nil {
			return err
		}
	}
	return nil
}

// Lead makes a broker the leader of a partition.
func (c *Cluster) Lead(topic string, partition, broker int32) error {
	c.log.printf("broker %d leads partition %d of %s", broker, partition, topic)
	return c.fake.MoveTopicPartition(topic, partition, broker)
}

// Down marks brokers as dead, and returns how many partitions changed leader.
func (c *Cluster) Down(brokers []int32) int {
	c.mark(brokers, +1)
	c.log.printf("brokers %v go down", brokers)
	return c.FailOver()
}

// Up takes back one Down.
func (c *Cluster) Up(brokers []int32) {
	c.mark(brokers, -1)
	c.log.printf("brokers %v come back", brokers)
	c.FailOver()
}

func (c *Cluster) mark(brokers []int32, change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range brokers {
		c.down[id] += change
	}
}

// FailOver moves leaders and coordinators off dead brokers, and returns how many leaders moved.
func (c *Cluster) FailOver() (moved int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	live := slices.DeleteFunc(slices.Clone(c.brokers), func(id int32) bool { return c.down[id] > 0 })
	if len(live) == 0 {
		return 0
	}
	for _, topic := range c.topics {
		for _, p := range c.fake.PartitionInfos(topic) {
			if c.down[p.Leader] > 0 && c.Lead(topic, p.Partition, live[int(p.Partition)%len(live)]) == nil {
				moved++
			}
		}
	}
	for range rehashes {
		stranded := false
		c.coordinated.Range(func(key, _ any) bool {
			stranded = c.down[c.fake.CoordinatorFor(key.(string))] > 0
			return !stranded
		})
		if !stranded {
			break
		}
		c.fake.RehashCoordinators()
	}
	return moved
}

// Close stops the brokers.
func (c *Cluster) Close() { c.fake.Close() }
