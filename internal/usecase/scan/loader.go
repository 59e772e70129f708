package scan

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history/dump"
)

// maxWorkers is about as many as can be kept busy, since they add to the log one at a time.
const maxWorkers = 8

// loader fills a log from a source.
type loader struct {
	source
	log    *topiccheck.Log
	status func(string)
	// patience is how long a live topic may give nothing.
	patience time.Duration

	workers []*worker
	idle    chan *worker
	// turn is closed when the last job that was started has added its records.
	turn chan struct{}
	// added counts the records so far.
	added atomic.Int64
	// full is why the log took no more. Read it after wait.
	full error
}

// worker has the buffers of one job.
type worker struct {
	extractor
	parser dump.Parser
	chunk  []byte
	lines  dump.Lines
	// topics has the names in the dumps.
	topics map[string]bool
}

func newLoader(s source, log *topiccheck.Log, status func(string)) *loader {
	count := min(runtime.GOMAXPROCS(0)+2, maxWorkers)
	l := &loader{
		source: s, log: log, status: status, patience: patience,
		idle: make(chan *worker, count), turn: make(chan struct{}),
	}
	close(l.turn)
	for range count {
		w := &worker{extractor: extractor{finder: s.finder, seen: newSightings()}, topics: map[string]bool{}}
		l.workers = append(l.workers, w)
		l.idle <- w
	}
	return l
}

// start has a worker that was taken from idle extract some records, and add them after those of earlier jobs.
func (l *loader) start(w *worker, extract func()) {
	previous, done := l.turn, make(chan struct{})
	l.turn = done
	go func() {
		w.reset()
		extract()
		<-previous
		if l.full == nil {
			l.full = l.log.Add(w.records)
		}
		l.added.Add(int64(len(w.records)))
		close(done)
		l.idle <- w
	}()
}

// wait returns when all jobs have added their records.
func (l *loader) wait() error {
	<-l.turn
	return l.full
}

func (l *loader) sightings() sightings {
	all := newSightings()
	for _, w := range l.workers {
		all.add(w.seen)
	}
	return all
}
