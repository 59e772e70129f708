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
	// txnAge is the age at which a transaction ends, however few records it has.
	txnAge = time.Second
	// restartPause keeps a producer that cannot begin from being replaced in a tight loop.
	restartPause = 200 * time.Millisecond
)

// transaction is a producer's open transaction. Its id is zero if there is none.
type transaction struct {
	id      uint64
	began   time.Time
	records int
	// spoilt says that a send failed. The client would commit the rest regardless.
	spoilt atomic.Bool
}

// admit returns how many of count records may be sent now, after beginning a transaction if one is needed.
func (p *producer) admit(count int) int {
	if p.spec.Transactions == nil {
		return count
	}
	if p.txn.id == 0 {
		if err := p.client.BeginTransaction(); err != nil {
			if wait.For(p.life, restartPause) {
				p.crash("it could not begin a transaction: " + err.Error())
			}
			return 0
		}
		p.txn.id, p.txn.began, p.txn.records = p.Txns.Add(1), time.Now(), 0
		p.txn.spoilt.Store(false)
	}
	count = min(count, p.spec.Transactions.Records-p.txn.records)
	p.txn.records += count
	return count
}

func (p *producer) txnIsDue() bool {
	return p.txn.id != 0 && (p.txn.records >= p.spec.Transactions.Records || time.Since(p.txn.began) > txnAge)
}

// endTxn ends a transaction that has been flushed. After an error the producer is replaced, as
// Kafka asks: the successor's start settles the transaction.
func (p *producer) endTxn() {
	if p.txn.id == 0 {
		return
	}
	event := func(t history.Type) history.Event { return history.Event{Type: t, Client: p.name, Txn: p.txn.id} }
	end := event(history.TxnEnd)
	abort := p.txn.spoilt.Load() || rand.IntN(100) < p.spec.Transactions.AbortPercent
	var err error
	if !abort {
		p.History.Record(event(history.TxnCommit))
		end.Outcome = history.OK
		if err = p.client.EndTransaction(p.life, kgo.TryCommit); err != nil {
			end.Outcome = history.Unknown
		}
		abort = errors.Is(err, kerr.OperationNotAttempted) || errors.Is(err, kerr.TransactionAbortable)
	}
	if abort {
		p.History.Record(event(history.TxnAbort))
		if err = p.client.EndTransaction(p.life, kgo.TryAbort); err == nil || end.Outcome == 0 {
			end.Outcome = history.Fail
		}
	}
	p.txn.id = 0
	if err != nil {
		end.Text = p.History.Name(err.Error())
	}
	p.History.Record(end)
	if err != nil && p.life.Err() == nil {
		p.crash("it could not end a transaction: " + err.Error())
	}
}
