package produce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
	"github.com/ordeal-harness/ordeal/workloads/internal/testenv"
)

// holdingClient ends sends only in Flush. It gives each the id in its value as its offset, and fails one.
type holdingClient struct {
	client
	failing uint64
	held    []func()
}

func (c *holdingClient) Produce(_ context.Context, r *kgo.Record, promise func(*kgo.Record, error)) {
	c.held = append(c.held, func() {
		id := record.Get(r.Value).ID
		r.Offset = int64(id)
		if id == c.failing {
			promise(r, errors.New("refused"))
		} else {
			promise(r, nil)
		}
	})
}

func (c *holdingClient) Flush(context.Context) error {
	for _, end := range c.held {
		end()
	}
	c.held = nil
	return nil
}

// The sends fill many slabs, so one that was used again too early would give a wrong offset.
func TestAFlushRecordsEveryOutcomeOnceAndInOrder(t *testing.T) {
	const flushes, bursts, records, failing = 10, 7, 100, 1234
	s, _, _ := spec.Resolve(spec.Producers{Count: 1}, nil)
	env := testenv.New(t)
	env.Entities = Entities(s, env.History)
	p := &producer{
		all: &Producers{latest: make([]atomic.Uint64, s.Keys)}, env: env.Environment, spec: &s,
		slot:     &slot{source: newSource(s, 1, 0, nil)},
		lifetime: environment.NewLifetime(t.Context()), client: &holdingClient{failing: failing},
	}
	var want []string
	id := 0
	for range flushes {
		for range bursts {
			p.send(records)
		}
		p.flush()
		env.History.Record(history.Event{Type: history.Phase})
		for range bursts * records {
			id++
			if id == failing {
				want = append(want, fmt.Sprint(id, history.Unknown, history.NoOffset))
			} else {
				want = append(want, fmt.Sprint(id, history.OK, id))
			}
		}
		want = append(want, "flushed")
	}
	got := env.Lines(func(e history.Event, _ func(history.Name) string) string {
		switch e.Type {
		case history.Sent:
			return fmt.Sprint(e.ID, e.Outcome, e.Offset)
		case history.Phase:
			return "flushed"
		}
		return ""
	})
	if !slices.Equal(got, want) {
		t.Errorf("got %d lines, which are not the %d that were wanted", len(got), len(want))
	}
	if acked := env.Acked.Load(); acked != flushes*bursts*records-1 || !p.txn.sendFailed.Load() {
		t.Errorf("%d were acknowledged, and a failure was noted: %v", acked, p.txn.sendFailed.Load())
	}
}
