package wire

import (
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
		if err != nil || refusal(h, body, kerr.TopicAuthorizationFailed.Code) != nil {
			t.Errorf("%s got an answer with no error in it: %v", kmsg.NameForKey(request.Key()), err)
		}
	}
}

func TestAnErrorThatNoClientGotDoesNotUseUpTheRule(t *testing.T) {
	r := newFixture(t)
	// The error stands behind a response that is held until its client has gone.
	delay := &Rule{Action: Delay, Key: kmsg.Produce.Int16(), Latency: time.Hour}
	inject := &Rule{Action: Inject, Key: kmsg.OffsetCommit.Int16(), Code: kerr.NotCoordinator.Code, Limit: 1}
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
