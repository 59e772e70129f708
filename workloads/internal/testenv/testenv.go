package testenv

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// Env is an Environment whose history is in memory. Its topic is "in", and it has the entities "a" to "d".
type Env struct {
	*environment.Environment
	t    *testing.T
	file bytes.Buffer
}

// New returns one whose Fail fails the test.
func New(t *testing.T) *Env {
	t.Helper()
	e := &Env{t: t}
	writer, err := history.NewWriter(&e.file, history.Header{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	e.Environment = &environment.Environment{
		Topic:      "in",
		Duration:   10 * time.Second,
		RecordSize: record.Size,
		History:    writer,
		Dir:        t.TempDir(),
		Fail:       func(err error) { t.Errorf("the run failed: %v", err) },
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		e.Entities = append(e.Entities, environment.Entity{Key: []byte(name), Name: writer.Name(name)})
	}
	return e
}

// Lines ends the history, and returns what describe makes of each event, without the empty ones.
func (e *Env) Lines(describe func(event history.Event, text func(history.Name) string) string) (lines []string) {
	e.t.Helper()
	if err := e.History.Close(); err != nil {
		e.t.Fatal(err)
	}
	reader, err := history.NewReader(&e.file)
	if err != nil {
		e.t.Fatal(err)
	}
	defer reader.Close()
	for {
		events, err := reader.Next()
		for _, event := range events {
			if line := describe(event, reader.Text); line != "" {
				lines = append(lines, line)
			}
		}
		if errors.Is(err, io.EOF) {
			return lines
		}
		if err != nil {
			e.t.Fatal(err)
		}
	}
}
