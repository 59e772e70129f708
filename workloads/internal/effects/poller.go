package effects

import (
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// A table is read at most every pollEvery, and for at most one part in idleShare of the time.
	pollEvery = 250 * time.Millisecond
	idleShare = 10
	// readTimeout bounds one reading.
	readTimeout = time.Minute
	// failingLimit is how long a table may be unreadable when no fault can be the reason.
	failingLimit = 10 * time.Second
	// maxTableBytes bounds one reading.
	maxTableBytes = 256 << 20
)

var errTooLarge = fmt.Errorf("it gives over %d MiB: leave out what the expressions do not use", maxTableBytes>>20)

// poller reads a table again and again, to see whether the service is at work. Only its last reading is recorded.
type poller struct {
	*entry
	table Table

	// reading keeps the readings in order, and guards what follows.
	reading sync.Mutex
	seed    maphash.Seed
	// digest sums up what the last reading said, and rows counts them.
	digest uint64
	rows   int

	status sync.Mutex
	worked bool
	// err is that of the last reading, and failingSince when the readings began to fail without an excuse.
	err          error
	failingSince time.Time
}

// checkEmpty refuses what an earlier run has left. Ids start at 1 in each run, so an old row would pass for a new
// effect, and hide its loss. A state of zero is as good as none.
func (p *poller) checkEmpty(ctx context.Context) error {
	p.seed = maphash.MakeSeed()
	rows, err := p.readOnce(ctx)
	p.noteOutcome(err)
	if err != nil && !isNotYet(err) {
		return err
	}
	for _, row := range rows {
		if p.spec.State != "" {
			if _, s, err := p.readState(decode(row)); err != nil || s.value == 0 && s.flaw == "" {
				continue
			}
		}
		return fmt.Errorf("it is not empty before the application starts, and has %s: remove what an earlier run "+
			"has left, as with `before`, or leave that out of what is read", p.quote(row.Body))
	}
	p.digest = p.summarize(rows)
	p.rows = len(rows)
	return nil
}

func (p *poller) poll(ctx context.Context) {
	for pause := pollEvery; wait.For(ctx, pause); {
		began := time.Now()
		_, err := p.read(ctx)
		pause = pollEvery
		if err == nil {
			pause = max(pause, idleShare*time.Since(began))
		}
	}
}

func (p *poller) readOnce(ctx context.Context) ([]Effect, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return p.table.Read(ctx)
}

// read notes any change as progress.
func (p *poller) read(ctx context.Context) ([]Effect, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	rows, err := p.readOnce(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if hopeless := p.noteOutcome(err); hopeless {
		p.fail(err)
	}
	if err != nil {
		return nil, err
	}
	if digest := p.summarize(rows); digest != p.digest {
		p.noteProgress(int64(max(len(rows)-p.rows, 1)))
		p.digest = digest
	}
	p.rows = len(rows)
	return rows, nil
}

// noteOutcome says whether the readings have failed for too long. A service may take a while to create its table,
// and during the load a fault may leave that locked.
func (p *poller) noteOutcome(err error) (hopeless bool) {
	p.status.Lock()
	defer p.status.Unlock()
	excused := p.env.Elapsed() == 0 || p.worked && !p.env.Draining()
	if p.err == nil || excused {
		p.failingSince = time.Now()
	}
	p.err = err
	p.worked = p.worked || err == nil
	return err != nil && time.Since(p.failingSince) > failingLimit
}

func (p *poller) lastError() error {
	p.status.Lock()
	defer p.status.Unlock()
	return p.err
}

// summarize leaves out the order of rows, and whatever the entry does not look at, such as the time of a query.
func (p *poller) summarize(rows []Effect) (digest uint64) {
	type said struct {
		key, flaw string
		number    int64
	}
	for _, row := range rows {
		if p.spec.State != "" {
			key, s, _ := p.readState(decode(row))
			digest += maphash.Comparable(p.seed, said{key, s.flaw, s.value})
			continue
		}
		id, _ := p.findID(decode(row))
		digest += maphash.Comparable(p.seed, said{number: int64(id)})
		if _, sent := p.env.Inputs.Get(id); sent {
			p.noteEffectOf(id)
		}
	}
	return digest
}

// recordLast reads the table once more, and records its rows. If it cannot, it ends the run.
func (p *poller) recordLast(ctx context.Context) {
	rows, err := p.read(ctx)
	for began := time.Now(); err != nil && time.Since(began) < failingLimit && wait.For(ctx, pollEvery); {
		rows, err = p.read(ctx)
	}
	if err != nil && ctx.Err() == nil {
		p.fail(err)
	}
	for _, row := range rows {
		p.record(row)
	}
}
