package application

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// beforeTimeout allows for the pull of a database's image.
	beforeTimeout = 10 * time.Minute
	afterTimeout  = 2 * time.Minute
)

// Prepare runs a stage's `before`. It returns what runs its `after`, which is due even with an error, since a command
// that fails may have done half its work. What `before` leaves running can print until then.
func Prepare(ctx context.Context, env *environment.Environment, a spec.Application) (after func() error, err error) {
	before := &hook{env: env, stage: a, key: "before", command: a.Before, timeout: beforeTimeout}
	after = func() error {
		last := &hook{env: env, stage: a, key: "after", command: a.After, timeout: afterTimeout}
		defer before.close()
		defer last.close()
		return last.run(context.WithoutCancel(ctx))
	}
	return after, before.run(ctx)
}

// hook is one of those two commands.
type hook struct {
	env     *environment.Environment
	stage   spec.Application
	key     string
	command []string
	timeout time.Duration

	log    *child.Log
	output *child.Output
}

func (h *hook) run(ctx context.Context) (err error) {
	if len(h.command) == 0 {
		return nil
	}
	h.log = h.env.Log(strings.TrimSpace(h.stage.Name + " " + h.key))
	h.output, err = child.NewOutput(h.log)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, h.timeout, fmt.Errorf("it did not end in %s", h.timeout))
	defer cancel()
	argv, variables := h.env.Secrets.Program(h.stage.Program(h.command, h.stage.RunPlaceholders(h.env.Seeds)))
	err = child.RunWith(ctx, argv, variables, h.output.File)
	if err == nil {
		return nil
	}
	h.output.Close()
	cause := h.env.Secrets.Mask(errors.Join(err, context.Cause(ctx)).Error())
	return fmt.Errorf("the `%s` of %s failed: %s. %s", h.key, h.stage.Label(), cause, h.log.Tail())
}

func (h *hook) close() {
	if h.output != nil {
		h.output.Close()
		h.log.Flush()
	}
}
