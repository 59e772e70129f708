package wire

import (
	"bytes"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func frameOf(key kmsg.Key, correlation int32) []byte {
	return kmsg.NewRequestFormatter().AppendRequest(nil, requestOf(key), correlation)
}

// requestOf returns a request of a type at its newest version, with one partition if it has any.
func requestOf(key kmsg.Key) kmsg.Request {
	request := key.Request()
	request.SetVersion(request.MaxVersion())
	switch r := request.(type) {
	case *kmsg.ProduceRequest:
		r.Acks = -1
		r.Topics = []kmsg.ProduceRequestTopic{
			{Topic: "t", Partitions: make([]kmsg.ProduceRequestTopicPartition, 1)},
		}
	case *kmsg.OffsetCommitRequest:
		r.Topics = []kmsg.OffsetCommitRequestTopic{
			{Topic: "t", Partitions: make([]kmsg.OffsetCommitRequestTopicPartition, 1)},
		}
	case *kmsg.ShareFetchRequest:
		r.ShareSessionEpoch = 1
	case *kmsg.FetchRequest:
		r.Topics = []kmsg.FetchRequestTopic{
			{Topic: "t", Partitions: make([]kmsg.FetchRequestTopicPartition, 1)},
		}
	case *kmsg.ListOffsetsRequest:
		r.Topics = []kmsg.ListOffsetsRequestTopic{
			{Partitions: make([]kmsg.ListOffsetsRequestTopicPartition, 1)},
		}
	case *kmsg.OffsetForLeaderEpochRequest:
		r.Topics = []kmsg.OffsetForLeaderEpochRequestTopic{
			{Partitions: make([]kmsg.OffsetForLeaderEpochRequestTopicPartition, 1)},
		}
	case *kmsg.FindCoordinatorRequest:
		r.CoordinatorKeys = []string{"g"}
	case *kmsg.OffsetFetchRequest:
		r.RequireStable = true
		r.Topics = []kmsg.OffsetFetchRequestTopic{{Partitions: []int32{3}}}
		r.Groups = []kmsg.OffsetFetchRequestGroup{
			{Group: "g", Topics: []kmsg.OffsetFetchRequestGroupTopic{{Partitions: []int32{3}}}},
		}
	case *kmsg.AddPartitionsToTxnRequest:
		r.Version = 3 // Later ones are between brokers.
		r.Topics = []kmsg.AddPartitionsToTxnRequestTopic{{Partitions: []int32{3}}}
	case *kmsg.TxnOffsetCommitRequest:
		r.Topics = []kmsg.TxnOffsetCommitRequestTopic{
			{Partitions: make([]kmsg.TxnOffsetCommitRequestTopicPartition, 1)},
		}
	}
	return request
}

// fixture is a proxy before a broker that grants all, and reports the type of each request.
type fixture struct {
	*testing.T
	proxy    *Proxy
	received chan int16
}

func newFixture(t *testing.T) fixture {
	broker, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	proxy, err := Listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		proxy.Close()
		_ = broker.Close()
	})
	proxy.SetUpstream(broker.Addr().String())
	r := fixture{t, proxy, make(chan int16, 100)}
	go func() {
		for conn, err := broker.Accept(); err == nil; conn, err = broker.Accept() {
			go func() {
				defer conn.Close()
				for frame, err := readFrame(conn, maxFrame); err == nil; frame, err = readFrame(conn, maxFrame) {
					h, _, _ := parseRequest(frame)
					r.received <- h.key
					response := refusal(requestOf(kmsg.Key(h.key)), 0)
					if response == nil {
						response = kmsg.ResponseForKey(h.key)
					}
					response.SetVersion(h.version)
					_, _ = conn.Write(h.responseFrame(response))
				}
			}()
		}
	}()
	return r
}

// ask sends requests at once, and says what became of each: granted, refused, or unanswered.
func (r fixture) ask(keys ...kmsg.Key) (outcomes string) {
	conn, err := net.Dial("tcp", r.proxy.Addr().String())
	if err != nil {
		r.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	var frames [][]byte
	for i, key := range keys {
		frames = append(frames, frameOf(key, int32(i)))
	}
	_, _ = conn.Write(bytes.Join(frames, nil))
	for _, request := range frames {
		h, _, _ := parseRequest(request)
		frame, err := readFrame(conn, maxFrame)
		if err != nil {
			return outcomes + "u"
		}
		body, err := h.responseBody(frame)
		if err != nil {
			r.Fatalf("the answers are out of order: %v", err)
		}
		outcomes += map[bool]string{true: "g", false: "r"}[succeeded(h, body)]
	}
	return outcomes
}

func TestARuleHitsOnlyItsTypeOfRequest(t *testing.T) {
	const commit, produce = kmsg.OffsetCommit, kmsg.Produce
	for _, test := range []struct {
		rule          *Rule
		outcomes      string
		before, after int // requests that reach the broker before and after the rule ends
	}{
		{&Rule{Action: Inject, Key: commit.Int16(), Error: kerr.NotCoordinator, Limit: 1}, "grg", 2, 0},
		{
			&Rule{Action: Inject, Key: commit.Int16(), Error: kerr.NotCoordinator, AfterWrite: true, Limit: 1},
			"grg", 3, 0,
		},
		{&Rule{Action: DropAck, Key: commit.Int16(), Limit: 1}, "gu", 2, 0},
		{&Rule{Action: Late, Key: commit.Int16(), Limit: 1}, "gu", 1, 1},
		{&Rule{Action: Delay, Key: commit.Int16(), Limit: 1, Latency: time.Millisecond}, "ggg", 3, 0},
	} {
		r := newFixture(t)
		test.rule.Begin(r.proxy)
		outcomes := r.ask(produce)
		if test.rule.Action == Inject || test.rule.Action == Delay {
			outcomes += r.ask(commit, commit)
		} else {
			outcomes += r.ask(commit)
		}
		before := len(r.received)
		hits := test.rule.End(t.Context())
		after := len(r.received) - before
		if hits != 1 || outcomes != test.outcomes || before != test.before || after != test.after {
			t.Errorf("action %d: %d hits, outcomes %s, %d then %d received",
				test.rule.Action, hits, outcomes, before, after)
		}
		if outcomes := r.ask(commit, produce); outcomes != "gg" {
			t.Errorf("after action %d: %s", test.rule.Action, outcomes)
		}
	}
}

func FuzzFraming(f *testing.F) {
	for _, key := range Requests() {
		f.Add(frameOf(key, 1))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := readFrame(bytes.NewReader(data), 1<<16)
		if err != nil {
			return
		}
		h, body, err := parseRequest(frame)
		if err != nil || !slices.Contains(Requests(), kmsg.Key(h.key)) {
			return
		}
		if answer, err := h.responseBody(frame); err == nil {
			succeeded(h, answer)
		}
		rule := &Rule{Error: ErrorsOf(kmsg.Key(h.key)).Retriable[0]}
		if in := newInjection(rule, h, body); in != nil && in.forwards {
			in.replace(h, body)
		} else if in != nil {
			if _, err := h.responseBody(in.frame); err != nil {
				t.Fatalf("its refusal does not answer it: %v", err)
			}
		}
	})
}
