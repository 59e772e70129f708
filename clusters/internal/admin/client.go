package admin

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// askTimeout bounds a question that a healthy broker answers from memory.
	askTimeout = 2 * time.Second
	// changeTimeout bounds one attempt at a change, which goes through the controller.
	changeTimeout = 10 * time.Second
)

// ErrRefused marks an answer that asking again will not change.
var ErrRefused = errors.New("Kafka refused") //nolint:staticcheck // a proper name

// Client reaches the brokers of one cluster.
type Client struct {
	// Only, if set, names the topics that Metadata asks about, on a cluster that has other users' too.
	Only func() []string
	// A broker answers a connection's requests in turn, so questions that wait for the controller
	// have connections of their own.
	quick, forwarded map[int32]*kgo.Client
	// routed finds the broker that a change must go to.
	routed *kgo.Client
	all    []*kgo.Client
}

// New returns a client of the brokers that advertise these addresses.
func New(
	addresses map[int32]string, dial func(ctx context.Context, network, addr string) (net.Conn, error),
) (*Client, error) {
	c := &Client{quick: map[int32]*kgo.Client{}, forwarded: map[int32]*kgo.Client{}}
	var err error
	open := func(seeds ...string) *kgo.Client {
		client, openErr := kgo.NewClient(kgo.SeedBrokers(seeds...), kgo.Dialer(dial), kgo.ClientID("ordeal-harness"),
			kgo.RequestTimeoutOverhead(askTimeout), kgo.RequestRetries(2), kgo.MetadataMinAge(100*time.Millisecond),
			kgo.DisableClientMetrics())
		err = errors.Join(err, openErr)
		if openErr == nil {
			c.all = append(c.all, client)
		}
		return client
	}
	var seeds []string
	for id, address := range addresses {
		c.quick[id] = open(address)
		c.forwarded[id] = open(address)
		seeds = append(seeds, address)
	}
	c.routed = open(seeds...)
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the client's connections.
func (c *Client) Close() {
	for _, client := range c.all {
		client.Close()
	}
}

func ask(ctx context.Context, client *kgo.Client, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return client.SeedBrokers()[0].Request(ctx, request)
}

// askAll puts a question to several brokers at once, and returns the answers that came, by broker.
func askAll[R kmsg.Response](
	ctx context.Context, clients map[int32]*kgo.Client, brokers []int32, request func() kmsg.Request,
) map[int32]R {
	answers := map[int32]R{}
	var mu sync.Mutex
	var all sync.WaitGroup
	for _, id := range brokers {
		all.Go(func() {
			if answer, err := ask(ctx, clients[id], request()); err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers[id] = answer.(R)
			}
		})
	}
	all.Wait()
	return answers
}

// commonest returns the value that most brokers gave, the lowest of several, or -1 of none.
func commonest(values []int32) int32 {
	best := int32(-1)
	votes := map[int32]int{}
	for _, v := range values {
		votes[v]++
	}
	for v, n := range votes {
		if n > votes[best] || n == votes[best] && v < best {
			best = v
		}
	}
	return best
}
