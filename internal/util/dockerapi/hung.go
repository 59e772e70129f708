package dockerapi

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"time"
)

const (
	// silence is how long a daemon may answer nothing before it counts as hung. With hungRemoveTimeout, a run on
	// such a daemon ends within 10 s.
	silence           = 8 * time.Second
	hungRemoveTimeout = 500 * time.Millisecond
)

// ErrHung says that a daemon takes calls and does not answer them.
var ErrHung = errors.New("has answered nothing")

// Promptly runs calls that any daemon answers soon, and ends them with ErrHung if it falls silent. Each answer
// starts the wait anew, so a daemon that is only busy is given its time. step says what the calls are for.
func (e *Engine) Promptly(ctx context.Context, step string, calls func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	hung := fmt.Errorf("the Docker daemon at %s %w for %s, at the step %q: "+
		"restart it, or try again if it was waking up or its machine was busy", e.place, ErrHung, silence, step)
	watchdog := time.AfterFunc(silence, func() { cancel(hung) })
	defer watchdog.Stop()
	err := calls(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotFirstResponseByte: func() { watchdog.Reset(silence) },
	}))
	if err != nil && errors.Is(context.Cause(ctx), ErrHung) {
		e.hung.Store(true)
		return hung
	}
	return err
}
