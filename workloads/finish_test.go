package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTheEndOfARun(t *testing.T) {
	const (
		stops = "stop the producers, stop the reader"
		read  = "verify, read map[{in 0}:10]"
	)
	for _, c := range []struct {
		name             string
		arrange          func(f *fakeRun)
		verifyErr        error
		timeout          time.Duration
		calls, errorText string
	}{
		{
			name:  "a drained reader is stopped before that is recorded",
			calls: stops + ", drained at 10, " + read,
		},
		{
			name:      "a stalled reader is not drained, and the logs are still read",
			arrange:   func(f *fakeRun) { f.position = always[int64](9) },
			calls:     "probe, " + stops + ", " + read,
			errorText: "nothing moved",
		},
		{
			name:      "an interrupted drain is not probed",
			arrange:   func(f *fakeRun) { f.position = always[int64](9) },
			timeout:   time.Second,
			calls:     stops + ", " + read,
			errorText: "deadline exceeded",
		},
		{
			name:    "the final read has the ends of after the stop",
			arrange: func(f *fakeRun) { f.end = func(time.Duration) int64 { return int64(10 + len(f.calls)) } },
			calls:   stops + ", drained at 10, verify, read map[{in 0}:13]",
		},
		{
			name:      "logs without stable ends are not read",
			arrange:   func(f *fakeRun) { f.endsErr = always(errors.New("no leader")) },
			calls:     "probe, " + stops,
			errorText: "the final read could not begin: no leader",
		},
		{
			name:      "a lost effect is an error",
			verifyErr: errors.New("an output is gone"),
			calls:     stops + ", drained at 10, " + read,
			errorText: "an output is gone",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			withFakeRun(t, func(t *testing.T, f *fakeRun) {
				if c.arrange != nil {
					c.arrange(f)
				}
				ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.timeout, time.Hour))
				defer cancel()
				err := f.finisher(c.verifyErr).finish(ctx)
				if calls := strings.Join(f.calls, ", "); calls != c.calls {
					t.Errorf("the steps are %q, want %q", calls, c.calls)
				}
				if (err == nil) != (c.errorText == "") || !strings.Contains(fmt.Sprint(err), c.errorText) {
					t.Errorf("the error is %v, want %q", err, c.errorText)
				}
			})
		})
	}
}

func (f *fakeRun) finisher(verifyErr error) finisher {
	return finisher{
		env:           f.env,
		logs:          f,
		readers:       []reader{f},
		finalTopics:   []string{"in"},
		producersIdle: func() bool { return true },
		stopProducers: func() { f.call("stop the producers") },
		verifyEffects: func(context.Context) error {
			f.call("verify")
			return verifyErr
		},
	}
}
