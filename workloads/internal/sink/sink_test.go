package sink

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Records 0 to 2 are applied, then 1 and 2 again by a former owner, with 3.
func TestAReplay(t *testing.T) {
	for want, g := range map[string]spec.Group{
		"[0 1 2] 21":      {Sink: spec.Ledger},
		"[0 1 2] 8":       {Sink: spec.Status},
		"[2] 15":          {Sink: spec.Ledger, Deduplicate: true},
		"[2] 15 at 4":     {Sink: spec.Ledger, Commit: spec.InSink},
		"[0 1 2] 21 at 4": {Sink: spec.Ledger, Commit: spec.InSink, Unfenced: true},
	} {
		dir := filepath.Join(t.TempDir(), "a?b#c %20")
		_ = os.Mkdir(dir, 0o777)
		s, err := Open(dir, g)
		if err != nil {
			t.Fatal(err)
		}
		var effects []Effect
		for i := range 4 {
			r := record.Record{Origin: uint64(i + 1), Entity: 7, Value: 1 << i}
			effects = append(effects, Effect{Record: r, Offset: int64(i)})
		}
		got := ""
		report := func(applied []int) { got = fmt.Sprint(applied) }
		refused, up := s.Down()
		if err := s.Apply("t", 0, effects, report); !errors.Is(err, ErrDown) || refused() != 1 || got != "" {
			t.Errorf("during an outage: %v, %s", err, got)
		}
		up()
		err = errors.Join(s.Apply("t", 0, effects[:3], report), s.Apply("t", 0, effects[1:], report),
			s.State(func(_ uint32, value int64) { got += fmt.Sprint(" ", value) }))
		if next, found, _ := s.Offset("t", 0); found {
			got += fmt.Sprint(" at ", next)
		}
		if err := errors.Join(err, s.Close()); err != nil || got != want {
			t.Errorf("%+v: %s, %v; want %s", g, got, err, want)
		}
	}
}
