package drive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// lanes is the most requests that are open at once. A key always uses the same lane.
	lanes     = 64
	laneQueue = 16
	// answerTimeout is below the time after which a request with no answer would count as a stall.
	answerTimeout = 30 * time.Second
	maxAnswer     = 1 << 20
	// A lane pauses after a failure, so that an outage does not turn most records into unknown ones.
	firstPause, longestPause = 100 * time.Millisecond, time.Second
)

// Callers POST the load's records.
type Callers struct {
	env *environment.Environment
	// urls lists where the program takes requests now.
	urls   func() []string
	client *http.Client
	turn   atomic.Uint64

	// loading ends with Stop, and ended is closed when the last request has.
	loading context.Context
	stop    context.CancelFunc
	ended   chan struct{}

	acked       environment.IDSet
	lastFailure atomic.Pointer[string]
}

// Start starts sending. The callers end abruptly with ctx.
func Start(ctx context.Context, env *environment.Environment, p spec.Producers, urls func() []string) *Callers {
	c := &Callers{env: env, urls: urls, ended: make(chan struct{})}
	c.client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: lanes, IdleConnTimeout: time.Second},
		Timeout:       answerTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.loading, c.stop = context.WithCancel(ctx)
	var running sync.WaitGroup
	queues := make([]chan record.Record, lanes)
	for i := range queues {
		queues[i] = make(chan record.Record, laneQueue)
		running.Go(func() { c.runLane(ctx, queues[i]) })
	}
	go func() {
		defer close(c.ended)
		c.deal(p, queues)
		running.Wait()
		c.client.CloseIdleConnections()
	}()
	return c
}

// deal draws records at the load's rate. It waits for a lane that is full, so a slow program gets fewer.
func (c *Callers) deal(p spec.Producers, queues []chan record.Record) {
	limiter := rate.NewLimiter(rate.Limit(p.Rate), max(int(p.Rate)/100, 1))
	if p.Rate == spec.Unlimited {
		limiter.SetLimit(rate.Inf)
	}
	next := produce.Draw(p, c.env.Seed)
	for seq := uint32(1); limiter.Wait(c.loading) == nil; seq++ {
		r := record.Record{Seq: seq}
		r.Entity, r.Value = next()
		select {
		case queues[r.Entity%lanes] <- r:
		case <-c.loading.Done():
		}
	}
}

func (c *Callers) runLane(ctx context.Context, queue <-chan record.Record) {
	pause := firstPause
	for {
		var r record.Record
		select {
		case r = <-queue:
		case <-c.loading.Done():
		}
		url, loading := c.awaitURL()
		if !loading {
			return
		}
		if c.send(ctx, url, r) {
			pause = firstPause
			continue
		}
		wait.For(c.loading, pause)
		pause = min(2*pause, longestPause)
	}
}

// awaitURL gives each instance its turn, and waits while there is none.
func (c *Callers) awaitURL() (url string, loading bool) {
	for c.loading.Err() == nil {
		if urls := c.urls(); len(urls) > 0 {
			return urls[c.turn.Add(1)%uint64(len(urls))], true
		}
		wait.For(c.loading, firstPause)
	}
	return "", false
}

// send records no checksum, since the program may change what it writes.
func (c *Callers) send(ctx context.Context, url string, r record.Record) (acked bool) {
	h := c.env.History
	r.ID = c.env.IDs.Add(1)
	c.env.Inputs.Add(r)
	entity := c.env.Entity(r.Entity)
	h.Record(history.Event{
		Type: history.Send, Client: h.Name("caller of " + string(entity.Key)), Topic: h.Name(c.env.Topic),
		Key: entity.Name, ID: r.ID, Seq: int64(r.Seq), Value: int64(r.Value),
	})
	c.env.Sent.Add(1)
	sent := history.Event{
		Type: history.Sent, ID: r.ID, Outcome: history.OK, Partition: history.NoPartition, Offset: history.NoOffset,
	}
	if err := c.post(ctx, url, r.ID, c.env.Application.Render(r.ID, entity.Key, r.Seq, r.Value)); err != nil {
		failure := c.env.Secrets.Mask(rootCause(err).Error())
		c.lastFailure.Store(&failure)
		sent.Outcome = history.Unknown
		sent.Text = h.Name(failure)
		h.Record(sent)
		return false
	}
	h.Record(sent)
	c.acked.Add(r.ID)
	c.env.Acked.Add(1)
	return true
}

func (c *Callers) post(ctx context.Context, url string, id uint64, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.GetBody = nil // with it, net/http would repeat a request whose id is in Idempotency-Key
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(c.env.Application.Header(), strconv.FormatUint(id, 10))
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // the status is the answer
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// rootCause leaves out the URL and the ports, which would make each failure a text of its own in the history.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Acked says whether a record was answered with 2xx.
func (c *Callers) Acked(id uint64) bool { return c.acked.Has(id) }

// LastFailure is empty until a request has failed.
func (c *Callers) LastFailure() string {
	if failure := c.lastFailure.Load(); failure != nil {
		return *failure
	}
	return ""
}

// Stop has the callers make no more requests. They end when their requests have.
func (c *Callers) Stop() { c.stop() }

// Wait waits until all requests have ended.
func (c *Callers) Wait() { <-c.ended }

// Ended says whether they have.
func (c *Callers) Ended() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}
