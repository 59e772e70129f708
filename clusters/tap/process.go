package tap

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// maxSettings bounds the settings that are recorded of one process.
const maxSettings = 64

// process is one run of the service's program.
type process struct {
	tap    *Tap
	label  history.Name
	joined atomic.Bool

	mu       sync.Mutex
	settings map[[2]string]bool
	members  map[memberID]*member
	// assignments holds the last of each of its members of KIP-848 groups.
	assignments map[memberID]assignment
	// committed holds the last offsets that it asked to commit, and inTransaction those that await an EndTxn.
	committed     map[partition]int64
	inTransaction map[string][]offset
	// commits holds the times of its last few commits that advanced.
	commits                           []time.Time
	started, lastRecords, lastProduce time.Time
	trigger                           *trigger
	// starvedUntil is when its Fetch requests go on again. fetched, if set, is closed by the next that brings records.
	starvedUntil time.Time
	fetched      chan struct{}
}

func newProcess(t *Tap, label history.Name) *process {
	return &process{
		tap: t, label: label, settings: map[[2]string]bool{}, members: map[memberID]*member{},
		assignments: map[memberID]assignment{},
		committed:   map[partition]int64{}, inTransaction: map[string][]offset{}, started: time.Now(),
	}
}

func (p *process) record(e entry) { p.tap.all.record(p.label, e) }

func (p *process) now() time.Duration { return p.tap.all.history.Now() }

// learn records a setting, the first time that it has this value.
func (p *process) learn(name, value string) {
	p.mu.Lock()
	isNew := value != "" && !p.settings[[2]string{name, value}] && len(p.settings) < maxSettings
	if isNew {
		p.settings[[2]string{name, value}] = true
	}
	p.mu.Unlock()
	if isNew {
		p.record(entry{Event: history.Event{Type: history.WireSetting}, key: name, text: value})
	}
}

// connection is one of a process's connections to a broker.
type connection struct {
	*process
	proxy *wire.Proxy
}

func (c connection) follow(ctx context.Context, r wire.Request) (wire.Call, bool) {
	switch request := r.Decode().(type) {
	case *kmsg.ApiVersionsRequest:
		c.identify(request, r.ClientID)
	case *kmsg.MetadataRequest:
		return onAnswer(request, c.tap.all.learnTopics), true
	case *kmsg.FetchRequest:
		return c.fetch(request), c.awaitFeeding(ctx)
	case *kmsg.ShareFetchRequest, *kmsg.ShareAcknowledgeRequest:
		return c.share(ctx, request)
	case *kmsg.ProduceRequest:
		return c.produce(ctx, request)
	case *kmsg.OffsetCommitRequest:
		return c.offsetCommit(ctx, request)
	case *kmsg.TxnOffsetCommitRequest:
		return c.txnOffsetCommit(request), true
	case *kmsg.EndTxnRequest:
		return c.endTxn(ctx, request)
	default:
		return c.membership(request), true
	}
	return nil, true
}

// identify learns the library. One that does not give its name may still be known by its default client id.
func (p *process) identify(r *kmsg.ApiVersionsRequest, clientID string) {
	p.learn(history.SettingLibrary, r.ClientSoftwareName)
	p.learn(history.SettingVersion, r.ClientSoftwareVersion)
	for _, library := range []string{"kafkajs", "sarama", "kafka-go"} {
		if r.ClientSoftwareName == "" && strings.Contains(clientID, library) {
			p.learn(history.SettingLibrary, library)
		}
	}
	if strings.HasPrefix(clientID, "connector-consumer-") || strings.HasPrefix(clientID, "connector-producer-") {
		p.learn(history.SettingFramework, history.FrameworkConnect)
	}
}

func (p *process) fetch(r *kmsg.FetchRequest) wire.Call {
	isolation := "read_uncommitted"
	if r.IsolationLevel == 1 {
		isolation = "read_committed"
	}
	p.learn(history.SettingIsolation, isolation)
	return onAnswer(r, func(fetched *kmsg.FetchResponse) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, t := range fetched.Topics {
			for _, part := range t.Partitions {
				if len(part.RecordBatches) > 0 {
					p.noteRecords()
				}
			}
		}
	})
}

// noteRecords is told of a Fetch that brought some. The caller holds p.mu.
func (p *process) noteRecords() {
	p.lastRecords = time.Now()
	if p.fetched != nil {
		close(p.fetched)
		p.fetched = nil
	}
}

// call is a [wire.Call] that decodes the response. answer and end may be nil.
type call[R kmsg.Response] struct {
	request kmsg.Request
	answer  func(context.Context, R) (deliver bool)
	end     func(delivered bool)
}

func (c call[R]) Answer(ctx context.Context, body []byte) bool {
	response := c.request.ResponseKind()
	return response.ReadFrom(body) != nil || c.answer == nil || c.answer(ctx, response.(R))
}

func (c call[R]) End(delivered bool) {
	if c.end != nil {
		c.end(delivered)
	}
}

// onAnswer returns a call that only looks at the response.
func onAnswer[R kmsg.Response](request kmsg.Request, look func(R)) wire.Call {
	return call[R]{request: request, answer: func(_ context.Context, response R) bool {
		look(response)
		return true
	}}
}

// outcome returns what an error code says of a request, and the error's name.
func outcome(code int16) (history.Outcome, string) {
	if code == 0 {
		return history.OK, ""
	}
	return history.Fail, kerr.TypedErrorForCode(code).Message
}
