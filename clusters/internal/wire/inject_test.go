package wire

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestARequestWithNoPartitionCannotCarryAnError(t *testing.T) {
	for _, request := range []kmsg.Request{
		&kmsg.FetchRequest{SessionID: 7, SessionEpoch: 3},
		&kmsg.FetchRequest{Topics: make([]kmsg.FetchRequestTopic, 1)},
		&kmsg.ProduceRequest{Acks: -1}, &kmsg.ListOffsetsRequest{},
		&kmsg.OffsetCommitRequest{}, &kmsg.TxnOffsetCommitRequest{},
	} {
		request.SetVersion(request.MaxVersion())
		h, body, err := parseRequest(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
		if err != nil || newInjection(&Rule{Error: kerr.TopicAuthorizationFailed}, h, body) != nil {
			t.Errorf("%s got an answer with no error in it: %v", kmsg.NameForKey(request.Key()), err)
		}
	}
}

func TestAnErrorThatNoClientGotDoesNotUseUpTheRule(t *testing.T) {
	r := newFixture(t)
	// The error stands behind a response that is held until its client has gone.
	delay := &Rule{Action: Delay, Key: kmsg.Produce.Int16(), Latency: time.Hour}
	inject := &Rule{Action: Inject, Key: kmsg.OffsetCommit.Int16(), Error: kerr.NotCoordinator, Limit: 1}
	delay.Begin(r.proxy)
	inject.Begin(r.proxy)
	conn, err := net.Dial("tcp", r.proxy.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	awaitOpen := func(count int64) {
		t.Helper()
		if !wait.Until(t.Context(), time.Minute, func() bool {
			inject.mu.Lock()
			defer inject.mu.Unlock()
			return inject.open == count
		}) {
			t.Fatalf("the rule never had %d open claims", count)
		}
	}
	_, _ = conn.Write(append(frameOf(kmsg.Produce, 1), frameOf(kmsg.OffsetCommit, 2)...))
	awaitOpen(1)
	_ = conn.Close()
	awaitOpen(0)
	select {
	case <-inject.Exhausted():
		t.Error("the rule is exhausted")
	default:
	}
	if outcomes := r.ask(kmsg.OffsetCommit, kmsg.OffsetCommit); outcomes != "rg" || inject.End(t.Context()) != 1 {
		t.Errorf("the next client's requests met %s", outcomes)
	}
}

// inject returns a rule's claim on a request, and the request's header.
func inject(t *testing.T, rule *Rule, request kmsg.Request) (*injection, header) {
	t.Helper()
	h, body, err := parseRequest(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
	if err != nil {
		t.Fatal(err)
	}
	return newInjection(rule, h, body), h
}

func TestEveryErrorReachesEveryVersionOfItsRequest(t *testing.T) {
	for _, key := range Requests() {
		newest := requestOf(key).GetVersion()
		for _, wanted := range ErrorsOf(key).All() {
			for version := int16(0); version <= newest && key != kmsg.Metadata; version++ {
				request := requestOf(key)
				request.SetVersion(version)
				in, h := inject(t, &Rule{Error: wanted}, request)
				if wanted == kerr.UnstableOffsetCommit && version < 7 { // It cannot ask for stable offsets.
					if in != nil {
						t.Errorf("OffsetFetch v%d got %s", version, in.given.Message)
					}
					continue
				}
				if in == nil {
					t.Fatalf("%s v%d cannot get %s", key.Name(), version, wanted.Message)
				}
				body, err := h.responseBody(in.frame)
				if granted, refused := outcomes(h, body); err != nil || granted != 0 || refused != 1 {
					t.Errorf("%s v%d with %s: %d parts granted, %d refused, %v",
						key.Name(), version, wanted.Message, granted, refused, err)
				}
			}
		}
	}
}

func TestARequestGetsOnlyAnErrorThatABrokerWouldGiveIt(t *testing.T) {
	produce := func(version, acks int16) kmsg.Request {
		r := requestOf(kmsg.Produce).(*kmsg.ProduceRequest)
		r.Version, r.Acks = version, acks
		return r
	}
	at := func(key kmsg.Key, version int16) kmsg.Request {
		r := requestOf(key)
		r.SetVersion(version)
		return r
	}
	for _, c := range []struct {
		request       kmsg.Request
		wanted, given *kerr.Error
		written       bool
	}{
		{produce(9, -1), kerr.RequestTimedOut, kerr.RequestTimedOut, true},
		{produce(9, 1), kerr.RequestTimedOut, kerr.NotLeaderForPartition, false},
		{produce(9, 1), kerr.NotEnoughReplicas, kerr.NotLeaderForPartition, false},
		{produce(3, -1), kerr.KafkaStorageError, kerr.NotLeaderForPartition, true},
		{produce(11, -1), kerr.ConcurrentTransactions, kerr.NotEnoughReplicas, false},
		{at(kmsg.Fetch, 8), kerr.FencedLeaderEpoch, kerr.NotLeaderForPartition, false},
		{at(kmsg.Fetch, 9), kerr.FencedLeaderEpoch, kerr.FencedLeaderEpoch, false},
		{at(kmsg.EndTxn, 1), kerr.ProducerFenced, kerr.InvalidProducerEpoch, false},
		{at(kmsg.InitProducerID, 4), kerr.ConcurrentTransactions, kerr.CoordinatorLoadInProgress, false},
	} {
		in, h := inject(t, &Rule{Error: c.wanted, AfterWrite: true}, c.request)
		if in.given != c.given || in.forwards != c.written {
			t.Errorf("for %s, %s v%d got %s; written: %t",
				c.wanted.Message, kmsg.NameForKey(h.key), h.version, in.given.Message, in.forwards)
		}
	}
}

func TestAnErrorAfterTheWriteHidesNoErrorOfTheBrokers(t *testing.T) {
	request := requestOf(kmsg.Produce)
	in, h := inject(t, &Rule{Error: kerr.RequestTimedOut, AfterWrite: true}, request)
	if in.replace(h, refusal(request, kerr.NotLeaderForPartition.Code).AppendTo(nil)) != nil {
		t.Error("a batch that was not appended timed out")
	}
	if in.replace(h, refusal(request, 0).AppendTo(nil)) == nil {
		t.Error("a batch that was appended did not time out")
	}
}

func TestAnErrorInMetadataKeepsTheBrokers(t *testing.T) {
	named := []kmsg.MetadataRequestTopic{{Topic: new("t")}}
	for _, c := range []struct {
		asked []kmsg.MetadataRequestTopic
		error *kerr.Error
		want  string
	}{
		{named, kerr.LeaderNotAvailable, "1 broker; topic 0; partition 5, leader -1"},
		{named, kerr.UnknownTopicOrPartition, "1 broker; topic 3"},
		{nil, kerr.UnknownTopicOrPartition, "1 broker"},
	} {
		in, h := inject(t, &Rule{Error: c.error}, &kmsg.MetadataRequest{Version: 12, Topics: c.asked})
		response := kmsg.MetadataResponse{
			Version: 12, Brokers: make([]kmsg.MetadataResponseBroker, 1),
			Topics: []kmsg.MetadataResponseTopic{
				{Topic: new("t"), Partitions: []kmsg.MetadataResponseTopicPartition{{Leader: 1}}},
			},
		}
		body, err := h.responseBody(in.replace(h, response.AppendTo(nil)))
		if err != nil || response.ReadFrom(body) != nil {
			t.Fatalf("the response to %+v cannot be read: %v", c, err)
		}
		got := fmt.Sprint(len(response.Brokers), " broker")
		for _, topic := range response.Topics {
			got += fmt.Sprint("; topic ", topic.ErrorCode)
			for _, p := range topic.Partitions {
				got += fmt.Sprintf("; partition %d, leader %d", p.ErrorCode, p.Leader)
			}
		}
		if got != c.want {
			t.Errorf("%s gave %q, want %q", c.error.Message, got, c.want)
		}
	}
}
