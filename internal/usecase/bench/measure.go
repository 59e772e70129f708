package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/hunt"
	"github.com/ordeal-harness/ordeal/reports"
)

func (c comparison) suite(ctx context.Context) error {
	for _, program := range []string{c.ordeal, c.baseline} { // makes the images that each caches
		if _, err := c.execute(ctx, program, "run", "retry-idempotent"); err != nil {
			return err
		}
	}
	runs := map[string]int{}
	ours, theirs, err := c.inTurns(func(program string) (float64, error) {
		began := time.Now()
		document, err := c.execute(ctx, program, append([]string{"verify"}, c.scenarios...)...)
		seconds := time.Since(began).Seconds()
		if err != nil {
			return 0, err
		}
		suite, err := reports.ReadSuiteJSON(document)
		runs[program] = 0
		for _, e := range suite.Entries {
			if e.Judged() {
				runs[program]++
			}
		}
		log.Printf("%s: %d runs in %.1f s", program, runs[program], seconds)
		return seconds, err
	})
	if err != nil {
		return err
	}
	if runs[c.ordeal] < runs[c.baseline] {
		return fmt.Errorf("the suite has %d runs, and the baseline's has %d", runs[c.ordeal], runs[c.baseline])
	}
	fmt.Printf("the suite, %s: %.1f s for %d runs, which is %.2f times the baseline (%.1f s for %d)\n",
		c.cluster, ours, runs[c.ordeal], ours/theirs, theirs, runs[c.baseline])
	return nil
}

// hunt counts only the runs that passed, since the others are no evidence.
func (c comparison) hunt(ctx context.Context) error {
	ours, theirs, err := c.inTurns(func(program string) (float64, error) {
		began := time.Now()
		document, err := c.execute(ctx, program, "hunt", "--for", c.huntFor.String())
		took := time.Since(began)
		if err != nil {
			return 0, err
		}
		var summary hunt.Summary
		err = json.Unmarshal(document, &summary)
		log.Printf("%s: %d of %d runs passed in %.1f s", program, summary.Passed, summary.Runs, took.Seconds())
		return float64(summary.Passed) / took.Minutes(), err
	})
	if err == nil {
		fmt.Printf("hunt, %s: %.1f runs a minute, which is %.2f times the baseline (%.1f)\n",
			c.cluster, ours, ours/theirs, theirs)
	}
	return err
}

// execute runs a command of Ordeal with its defaults, and returns the JSON that it prints.
// The folder of one that fails is kept.
func (c comparison) execute(ctx context.Context, program string, args ...string) ([]byte, error) {
	out, err := os.MkdirTemp("", "ordeal-bench-")
	if err != nil {
		return nil, err
	}
	args = append(args, "--cluster", c.cluster, "--seed", "1", "--json", "--out", out)
	command := exec.CommandContext(ctx, program, args...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // so that it removes its containers
	var notes bytes.Buffer
	command.Stderr = &notes
	document, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, &notes)
	}
	return document, os.RemoveAll(out)
}
