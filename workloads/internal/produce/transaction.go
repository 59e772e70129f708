package produce

import (
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// maxTxnAge is the age at which a transaction ends, however few records it has.
	maxTxnAge = time.Second
	// restartPause keeps a producer that cannot begin from being replaced in a tight loop.
	restartPause = 200 * time.Millisecond
)

// transaction is a producer's open transaction. Its id is zero if there is none.
type transaction struct {
	id      uint64
	began   time.Time
	records int
	// sendFailed makes it abort. The client would commit the other records regardless.
	sendFailed atomic.Bool
}

// admit returns how many of count records may be sent now, after beginning a transaction if one is needed.
func (p *producer) admit(count int) int {
	if p.spec.Transactions == nil {
		return count
	}
	if p.txn.id == 0 {
		if err := p.client.BeginTransaction(); err != nil {
			if wait.For(p.lifetime, restartPause) {
				p.crash("it could not begin a transaction: " + err.Error())
			}
			return 0
		}
		p.txn.id = p.env.Txns.Add(1)
		p.txn.began = time.Now()
		p.txn.records = 0
		p.txn.sendFailed.Store(false)
	}
	return min(count, p.spec.Transactions.Records-p.txn.records)
}

func (p *producer) txnIsDue() bool {
	return p.txn.id != 0 && (p.txn.records >= p.spec.Transactions.Records || time.Since(p.txn.began) > maxTxnAge)
}

// endTxn ends a transaction that has been flushed. After an error the producer is replaced, as Kafka asks: the
// successor's start decides the transaction.
func (p *producer) endTxn() {
	if p.txn.id == 0 {
		return
	}
	end := p.txnEvent(history.TxnEnd)
	outcome, err := p.commitOrAbort()
	end.Outcome = outcome
	p.txn.id = 0
	if err != nil {
		end.Text = p.env.History.Name(err.Error())
	}
	p.env.History.Record(end)
	if err != nil && p.alive() {
		p.crash("it could not end a transaction: " + err.Error())
	}
}

func (p *producer) commitOrAbort() (history.Outcome, error) {
	if p.txn.sendFailed.Load() || rand.IntN(100) < p.spec.Transactions.AbortPercent {
		return history.Fail, p.abort() // no commit was tried, so none can happen
	}
	p.env.History.Record(p.txnEvent(history.TxnCommit))
	err := p.client.EndTransaction(p.lifetime, kgo.TryCommit)
	if err == nil {
		return history.OK, nil
	}
	if errors.Is(err, kerr.OperationNotAttempted) || errors.Is(err, kerr.TransactionAbortable) {
		err = p.abort()
		if err == nil {
			return history.Fail, nil
		}
	}
	return history.Unknown, err
}

func (p *producer) abort() error {
	p.env.History.Record(p.txnEvent(history.TxnAbort))
	return p.client.EndTransaction(p.lifetime, kgo.TryAbort)
}

func (p *producer) txnEvent(t history.Type) history.Event {
	return history.Event{Type: t, Client: p.name, Txn: p.txn.id}
}
