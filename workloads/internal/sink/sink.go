package sink

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // the driver

	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// ErrDown is the error of a sink during an outage.
var ErrDown = errors.New("the sink is down")

// The file is not synced: it has to outlive a consumer, not the machine.
const schema = `
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
CREATE TABLE state (entity INTEGER PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE seen (id INTEGER PRIMARY KEY);
CREATE TABLE offsets (topic TEXT, part INTEGER, next INTEGER NOT NULL, PRIMARY KEY (topic, part));`

// Effect is one record to apply.
type Effect struct {
	record.Record
	Offset int64
}

// Sink is one group's sink. It is safe for concurrent use.
type Sink struct {
	group spec.Group
	// db is nil where nothing is stored.
	db *sql.DB
	// mu makes the order of Apply's reports the order of its commits.
	mu      sync.Mutex
	outages atomic.Int32
	refused atomic.Int64
}

// Open creates the group's file in dir, if the group stores anything.
func Open(dir string, g spec.Group) (*Sink, error) {
	s := &Sink{group: g}
	if g.Sink == spec.None && !g.Deduplicate && g.Commit != spec.InSink {
		return s, nil
	}
	path := filepath.Join(dir, "sink-"+g.Name+".db")
	if err := s.create(path); err != nil {
		return nil, errors.Join(fmt.Errorf("create the sink %s: %w", path, err), s.Close())
	}
	return s, nil
}

func (s *Sink) create(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	s.db, err = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
	if err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	_, err = s.db.Exec(schema)
	return err
}

// Close closes the file.
func (s *Sink) Close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// Down begins an outage. refused counts the attempts since then, and up ends it.
func (s *Sink) Down() (refused func() int64, up func()) {
	before := s.refused.Load()
	s.outages.Add(1)
	return func() int64 { return s.refused.Load() - before }, func() { s.outages.Add(-1) }
}

// Apply applies records of one partition, all or none. Before any later Apply can commit, it
// tells report the indexes of those that took hold: all but duplicates and fenced ones.
func (s *Sink) Apply(topic string, partition int32, effects []Effect, report func(applied []int)) error {
	if s.outages.Load() > 0 {
		s.refused.Add(1)
		return ErrDown
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	applied := make([]int, len(effects))
	for i := range applied {
		applied[i] = i
	}
	if s.db != nil {
		tx, err := s.db.Begin()
		if err != nil {
			return err
		}
		applied, err = s.store(tx, topic, partition, effects)
		if err != nil {
			return errors.Join(err, tx.Rollback())
		}
		if err := tx.Commit(); err != nil {
			return err
		}
	}
	report(applied)
	return nil
}

func (s *Sink) store(tx *sql.Tx, topic string, partition int32, effects []Effect) (applied []int, err error) {
	inSink := s.group.Commit == spec.InSink
	var next int64
	if inSink {
		next, _, err = storedOffset(tx, topic, partition)
		if err != nil {
			return nil, err
		}
	}
	state := map[uint32]int64{}
	deleted := map[uint32]bool{}
	for i, e := range effects {
		if inSink && !s.group.Unfenced && e.Offset < next {
			continue
		}
		next = e.Offset + 1
		if s.group.Deduplicate {
			result, err := tx.Exec(`INSERT OR IGNORE INTO seen VALUES (?)`, int64(e.Origin))
			if err != nil {
				return nil, err
			}
			if fresh, _ := result.RowsAffected(); fresh == 0 {
				continue
			}
		}
		applied = append(applied, i)
		switch s.group.Sink {
		case spec.Ledger:
			state[e.Entity] += int64(e.Value)
		case spec.Status:
			state[e.Entity] = int64(e.Value)
			deleted[e.Entity] = e.Deleted
		}
	}
	update := `INSERT OR REPLACE INTO state VALUES (?, ?)`
	if s.group.Sink == spec.Ledger {
		update = `INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value`
	}
	for entity, value := range state {
		if deleted[entity] {
			_, err = tx.Exec(`DELETE FROM state WHERE entity = ?`, entity)
		} else {
			_, err = tx.Exec(update, entity, value)
		}
		if err != nil {
			return nil, err
		}
	}
	if inSink {
		_, err = tx.Exec(`INSERT OR REPLACE INTO offsets VALUES (?, ?, ?)`, topic, partition, next)
	}
	return applied, err
}

// Offset returns the next offset to read in a partition, and whether one is stored.
func (s *Sink) Offset(topic string, partition int32) (next int64, found bool, err error) {
	return storedOffset(s.db, topic, partition)
}

// querier is the database, or a transaction in it.
type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

func storedOffset(from querier, topic string, partition int32) (next int64, found bool, err error) {
	err = from.QueryRow(`SELECT next FROM offsets WHERE topic = ? AND part = ?`, topic, partition).Scan(&next)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, nil
	}
	return next, err == nil, err
}

// State calls visit with each entity's value, in the entities' order.
func (s *Sink) State(visit func(entity uint32, value int64)) error {
	if s.db == nil {
		return nil
	}
	rows, err := s.db.Query(`SELECT entity, value FROM state ORDER BY entity`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var entity uint32
		var value int64
		if err := rows.Scan(&entity, &value); err != nil {
			return err
		}
		visit(entity, value)
	}
	return rows.Err()
}
