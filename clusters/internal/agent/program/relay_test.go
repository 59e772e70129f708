package main

import (
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

func TestAThrottleCarriesItsRateAndSavesNothingUp(t *testing.T) {
	s := newShape(protocol.Link{Rate: 10_000})
	start := time.Now()
	for _, step := range []struct {
		at    time.Duration
		bytes int
		want  time.Duration
	}{
		{0, 10, 0},
		{0, 5000, 500 * time.Millisecond},
		{0, 5000, time.Second},
		{time.Minute, 20_010, 2 * time.Second},
	} {
		if got := s.reserve(start.Add(step.at), step.bytes); got.Round(time.Millisecond) != step.want {
			t.Errorf("%+v: waited %s", step, got)
		}
	}
	if s.heldUp != 30_010 {
		t.Errorf("%d bytes count as held up", s.heldUp)
	}
}
