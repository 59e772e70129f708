package tap

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// partition is one that a group reads.
type partition struct {
	group, topic string
	id           int32
}

// offset is one partition's part of a commit.
type offset struct {
	partition
	next    int64
	outcome history.Outcome
	problem string
}

// commit is an OffsetCommit, or the EndTxn that makes the offsets of a transaction count.
type commit struct {
	*process
	offsets       []offset
	transactional bool
	began         time.Duration
}

func (p *process) offsetCommit(ctx context.Context, r *kmsg.OffsetCommitRequest) (wire.Call, bool) {
	c := &commit{process: p, began: p.now()}
	for _, t := range r.Topics {
		for _, part := range t.Partitions {
			c.add(partition{r.Group, p.tap.all.topic(t.Topic, t.TopicID), part.Partition}, part.Offset)
		}
	}
	return followCommit(ctx, c, r, func(response *kmsg.OffsetCommitResponse) {
		for _, t := range response.Topics {
			for _, part := range t.Partitions {
				c.settle(partition{r.Group, p.tap.all.topic(t.Topic, t.TopicID), part.Partition}, part.ErrorCode)
			}
		}
	})
}

// txnOffsetCommit keeps the offsets that the coordinator takes until their transaction ends, and records the rest.
func (p *process) txnOffsetCommit(r *kmsg.TxnOffsetCommitRequest) wire.Call {
	c := &commit{process: p, began: p.now(), transactional: true}
	for _, t := range r.Topics {
		for _, part := range t.Partitions {
			c.add(partition{r.Group, p.tap.all.topic(t.Topic, t.TopicID), part.Partition}, part.Offset)
		}
	}
	return onAnswer(r, func(response *kmsg.TxnOffsetCommitResponse) {
		for _, t := range response.Topics {
			for _, part := range t.Partitions {
				c.settle(partition{r.Group, p.tap.all.topic(t.Topic, t.TopicID), part.Partition}, part.ErrorCode)
			}
		}
		for _, o := range c.offsets {
			if o.outcome == history.OK {
				p.addToTransaction(r.TransactionalID, o)
			} else {
				c.recordOffset(o)
			}
		}
	})
}

func (p *process) addToTransaction(id string, o offset) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(p.inTransaction[id], func(old offset) bool { return old.partition == o.partition })
	p.inTransaction[id] = append(others, offset{partition: o.partition, next: o.next, outcome: history.Unknown})
}

func (p *process) endTxn(ctx context.Context, r *kmsg.EndTxnRequest) (wire.Call, bool) {
	p.mu.Lock()
	c := &commit{process: p, began: p.now(), transactional: true}
	c.offsets = slices.Clone(p.inTransaction[r.TransactionalID])
	p.mu.Unlock()
	forget := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.inTransaction, r.TransactionalID)
	}
	if !r.Commit {
		forget()
		c.fail("the transaction was aborted")
		c.end(true)
		return nil, true
	}
	return followCommit(ctx, c, r, func(response *kmsg.EndTxnResponse) {
		for _, o := range c.offsets {
			c.settle(o.partition, response.ErrorCode)
		}
		if response.ErrorCode == 0 { // otherwise the client may ask again
			forget()
		}
	})
}

// followCommit offers a commit to the process's trigger, before the broker has it and after.
func followCommit[R kmsg.Response](ctx context.Context, c *commit, r kmsg.Request, settle func(R)) (wire.Call, bool) {
	advanced, t := c.advance()
	forward, answered := true, func(context.Context, bool) bool { return true }
	if t != nil && len(advanced) > 0 {
		forward, answered = t.onCommit(ctx, advanced)
	}
	if !forward {
		c.fail("the process was killed before the broker got it")
	}
	answer := func(ctx context.Context, response R) bool {
		settle(response)
		stored := slices.ContainsFunc(c.offsets, func(o offset) bool { return o.outcome == history.OK })
		c.end(true) // now, since the trigger may keep the answer until the process is dead
		return answered(ctx, stored)
	}
	return call[R]{request: r, answer: answer, end: c.end}, forward
}

func (c *commit) add(part partition, next int64) {
	c.offsets = append(c.offsets, offset{partition: part, next: next, outcome: history.Unknown})
	c.tap.groups.Store(part.group, true)
	c.joined.Store(true)
}

// advance returns the offsets that are beyond the process's last commit, and its trigger. Auto-commit repeats
// offsets while there is no work.
func (c *commit) advance() (advanced []offset, t *trigger) {
	const remembered = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range c.offsets {
		if o.next > c.committed[o.partition] {
			advanced = append(advanced, o)
		}
		c.committed[o.partition] = o.next
	}
	if len(advanced) > 0 {
		c.commits = append(c.commits[max(0, len(c.commits)+1-remembered):], time.Now())
	}
	return advanced, c.trigger
}

func (c *commit) settle(part partition, code int16) {
	for i := range c.offsets {
		if o := &c.offsets[i]; o.partition == part {
			o.outcome, o.problem = outcome(code)
		}
	}
}

func (c *commit) fail(why string) {
	for i := range c.offsets {
		c.offsets[i].outcome = history.Fail
		c.offsets[i].problem = why
	}
}

// end records the offsets, unless that has been done.
func (c *commit) end(bool) {
	for _, o := range c.offsets {
		c.recordOffset(o)
	}
	c.offsets = nil
}

func (c *commit) recordOffset(o offset) {
	e := history.Event{Type: history.WireCommit, Began: c.began, Partition: o.id, Offset: o.next, Outcome: o.outcome}
	if c.transactional {
		e.Value = 1
	}
	c.record(entry{Event: e, group: o.group, topic: o.topic, text: o.problem})
}
