package tap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/internal/embedded"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// fixture is a tap before two brokers, whose topic "in" holds one record. other is a client that is not tapped.
type fixture struct {
	*testing.T
	tap *Tap
	// own is the address of a proxy's own port.
	own    string
	other  *kgo.Client
	writer *history.Writer
	stored *bytes.Buffer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T) fixture {
	proxies := map[int32]*wire.Proxy{1: must(wire.Listen()), 2: must(wire.Listen())}
	t.Cleanup(proxies[1].Close)
	t.Cleanup(proxies[2].Close)
	t.Cleanup(must(embedded.Start(proxies, map[string]string{"group.min.session.timeout.ms": "1000"})).Close)
	f := fixture{T: t, stored: &bytes.Buffer{}}
	f.writer = must(history.NewWriter(f.stored, history.Header{}))
	f.tap = must(New(proxies, f.writer, strings.NewReplacer("hunter2", "***").Replace).Open())
	t.Cleanup(f.tap.Close)
	f.tap.Begin("A")
	f.own = proxies[1].Addr().String()
	f.other = must(kgo.NewClient(kgo.SeedBrokers(proxies[1].Addr().String())))
	t.Cleanup(f.other.Close)
	must(kadm.NewClient(f.other).CreateTopics(t.Context(), 1, 1, nil, "in", "out"))
	must(f.other.ProduceSync(t.Context(), &kgo.Record{Topic: "in"}).First())
	return f
}

// service returns a member of the group g that has polled the record, and the way to kill it.
func (f fixture) service(more ...kgo.Opt) (client *kgo.Client, kill func()) {
	ctx, kill := context.WithCancel(f.Context())
	client = must(kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(f.tap.Seeds()[0]), kgo.WithContext(ctx), kgo.ConsumerGroup("g"), kgo.ConsumeTopics("in"),
		kgo.DisableAutoCommit(), kgo.DefaultProduceTopic("out"),
	}, more...)...))
	f.Cleanup(client.Close)
	if err := client.PollFetches(ctx).Err(); err != nil {
		f.Fatal(err)
	}
	return client, kill
}

func (f fixture) committed() int64 {
	offsets, _ := kadm.NewClient(f.other).FetchOffsets(f.Context(), "g")
	offset, _ := offsets.Lookup("in", 0)
	return offset.At
}

// events ends the history, and returns a line for each event.
func (f fixture) events() (lines []string) {
	if err := f.writer.Close(); err != nil {
		f.Fatal(err)
	}
	r := must(history.NewReader(f.stored))
	defer r.Close()
	for {
		events, err := r.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		for _, e := range must(events, err) {
			line := fmt.Sprint(r.Text(e.Client), " ", r.Text(e.Group), " ", r.Text(e.Key), " ", r.Text(e.Text))
			if e.Type == history.WireAssign {
				line = fmt.Sprintf("%s %s has %s/%d in generation %d %s",
					r.Text(e.Client), r.Text(e.Group), r.Text(e.Topic), e.Partition, e.Value, r.Text(e.Text))
			} else if e.Topic != 0 {
				line += fmt.Sprintf(" %s@%d ok=%t", r.Text(e.Topic), e.Offset, e.Outcome == history.OK)
			}
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
}

func (f fixture) wantEvents(want ...string) (got []string) {
	got = f.events()
	for _, line := range want {
		if !slices.Contains(got, line) {
			f.Errorf("no event is %q:\n%s", line, strings.Join(got, "\n"))
		}
	}
	return got
}

// whenArmed runs something once a trigger is in place.
func (f fixture) whenArmed(do func()) {
	p := f.tap.current.Load()
	go func() {
		for armed := false; !armed && f.Context().Err() == nil; time.Sleep(time.Millisecond) {
			p.mu.Lock()
			armed = p.trigger != nil
			p.mu.Unlock()
		}
		do()
	}()
}

func TestTheServiceIsRecordedAndNobodyElse(t *testing.T) {
	f := newFixture(t)
	client, _ := f.service(kgo.SoftwareNameAndVersion("kgo", "1.hunter2"),
		kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.LeaderAck()))
	must(client.ProduceSync(t.Context(), kgo.StringRecord("a private value")).First())
	must(0, client.CommitUncommittedOffsets(t.Context()))
	if !f.tap.Joined() || f.tap.LastRecords().IsZero() || !slices.Equal(f.tap.Groups(), []string{"g"}) {
		t.Errorf("joined %t, records at %v, groups %v", f.tap.Joined(), f.tap.LastRecords(), f.tap.Groups())
	}
	client.Close()
	got := f.wantEvents("A library kgo", "A version 1.***", "A acks 1", "A enable.idempotence false",
		"A isolation.level read_uncommitted", "A group.protocol classic", "A g rebalancing", "A g assigned",
		"A out@0 ok=true", "A g in@1 ok=true", "A g left", "A g has in/0 in generation 1")
	if all := strings.Join(got, "\n"); strings.Contains(all, "in@0") || strings.Contains(all, "private") {
		t.Errorf("the history has another client's request, or a value:\n%s", all)
	}
}

func TestOffsetsInATransactionCountWhenItCommits(t *testing.T) {
	f := newFixture(t)
	session := must(kgo.NewGroupTransactSession(kgo.SeedBrokers(f.tap.Seeds()...), kgo.TransactionalID("x"),
		kgo.ConsumerGroup("g"), kgo.ConsumeTopics("in"), kgo.FetchIsolationLevel(kgo.ReadCommitted())))
	defer session.Close()
	session.PollFetches(t.Context())
	must(0, session.Begin())
	must(session.ProduceSync(t.Context(), &kgo.Record{Topic: "out"}).First())
	must(session.End(t.Context(), kgo.TryCommit))
	f.wantEvents("A transactional true", "A isolation.level read_committed", "A idempotent out@0 ok=true",
		"A g in@1 ok=true")
}

func TestACommitIsHeldOrItsAnswerIs(t *testing.T) {
	afterCommit := func(tap *Tap, ctx context.Context) Moment { return tap.AfterCommit(ctx, nil) }
	for name, c := range map[string]struct {
		aim       func(*Tap, context.Context) Moment
		committed int64
		moment    string
	}{
		"before": {(*Tap).BeforeCommit, 0, "while its commit of offset 1 of partition 0 was held"},
		"after":  {afterCommit, 1, "as its commit of offset 1 of partition 0 was answered"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			client, kill := f.service()
			ended := make(chan error)
			f.whenArmed(func() { ended <- client.CommitUncommittedOffsets(client.Context()) })
			moment := c.aim(f.tap, t.Context())
			kill()
			if <-ended == nil {
				t.Error("the process heard that it had committed")
			}
			moment.Release()
			if got := f.committed(); got != c.committed || moment.Clause != c.moment || !moment.Reached {
				t.Errorf("the group is at %d, %s; want %d, %s", got, moment.Clause, c.committed, c.moment)
			}
		})
	}
}

func TestACommitThatDoesNotComeIsNotReached(t *testing.T) {
	f := newFixture(t)
	f.service()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	moment := f.tap.BeforeCommit(ctx)
	moment.Release()
	if moment.Reached {
		t.Error(moment.Clause)
	}
}

func TestAHeldProduceNeverReachesTheBroker(t *testing.T) {
	f := newFixture(t)
	client, kill := f.service()
	f.whenArmed(func() { client.Produce(client.Context(), &kgo.Record{}, nil) })
	moment := f.tap.BeforeAck(t.Context())
	kill()
	moment.Release()
	end, _ := must(kadm.NewClient(f.other).ListEndOffsets(t.Context(), "out")).Lookup("out", 0)
	if end.Offset != 0 || moment.Clause != "while its Produce requests were held" {
		t.Errorf("the output ends at %d, %s", end.Offset, moment.Clause)
	}
}

func TestASessionExpiresUnderBothProtocols(t *testing.T) {
	for _, protocol := range []string{"classic", "consumer"} {
		t.Run(protocol, func(t *testing.T) {
			f := newFixture(t)
			var options []kgo.Opt
			if protocol == "consumer" {
				options = append(options, kgo.ServerSideBalancer())
			}
			f.service(options...)
			if !f.tap.Expire(t.Context()) {
				t.Error("the coordinator kept the member")
			}
			f.wantEvents("A group.protocol "+protocol, "A g assigned", "A g evicted")
		})
	}
}

func TestTheRecordingIsBounded(t *testing.T) {
	f := newFixture(t)
	f.tap.all.room = 3
	f.service()
	if got := f.wantEvents("A recording cut short"); len(got) != 3 {
		t.Errorf("there was room for 3 events, and there are %d", len(got))
	}
}

// worker has finished the records below an offset.
type worker struct {
	finished int64
	freezes  chan bool
}

func (w worker) Freeze(frozen bool) { w.freezes <- frozen }

func (w worker) Finished(_ context.Context, _ string, _ int32, next int64) bool {
	return next <= w.finished
}

func TestACrashWaitsForACommitThatIsAheadOfTheWork(t *testing.T) {
	f := newFixture(t)
	client, kill := f.service()
	commit := func(next int64) error {
		return client.CommitRecords(client.Context(), &kgo.Record{Topic: "in", Offset: next - 1})
	}
	first := make(chan error, 1)
	f.whenArmed(func() {
		first <- commit(1)
		f.whenArmed(func() { _ = commit(2) })
	})
	w := worker{finished: 1, freezes: make(chan bool, 4)}
	moment := f.tap.AfterCommit(t.Context(), w)
	kill()
	moment.Release()
	if err := <-first; err != nil || moment.Clause != "as its commit of offset 2 of partition 0 was answered" {
		t.Fatalf("the first commit gave %v, and the crash came %s", err, moment.Clause)
	}
	if got := []bool{<-w.freezes, <-w.freezes, <-w.freezes}; !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("it was frozen and woken as %v", got)
	}
}
