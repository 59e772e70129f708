package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// consent shows what jobs would do beyond Ordeal's own containers, and asks unless --yes was given.
// foreign holds the programs that a run folder names. A job that lacks a variable is refused before the question.
func (a *app) consent(ctx context.Context, f runFlags, foreign []string, jobs ...*run.Job) error {
	for _, job := range jobs {
		if _, err := job.Secrets(nil); err != nil {
			return err
		}
	}
	var text []string
	if len(foreign) > 0 {
		text = append(text, "This comes from a run folder, and would run these programs as you:\n  "+strings.Join(foreign, "\n  "))
	}
	for i, job := range slices.DeleteFunc(jobs, func(j *run.Job) bool { return j.Host.Kind != clusters.External }) {
		if i == 0 {
			text = append(text, fmt.Sprintf("On the cluster at %s, Ordeal would make these, delete them afterwards, and change no setting:", job.Host.Remote))
		}
		text = append(text, "  "+strings.Join(job.Intent(), "\n    "))
	}
	if len(text) == 0 {
		return nil
	}
	if a.console.Note(strings.Join(text, "\n")); f.yes || a.agreed(ctx) {
		return nil
	}
	return exit.Usage("nothing was run; answer yes, or give --yes")
}

// agreed reads an answer. A pipe that stays silent is a no.
func (a *app) agreed(ctx context.Context) bool {
	a.console.Note("Go on? [yes/no]")
	patience := 2 * time.Second
	if term.IsTerminal(int(os.Stdin.Fd())) {
		patience = 10 * time.Minute
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var answer string
	input := bufio.NewScanner(os.Stdin)
	err := interruptible(ctx, func() error {
		input.Scan()
		answer = strings.ToLower(strings.TrimSpace(input.Text()))
		return nil
	})
	return err == nil && (answer == "yes" || answer == "y")
}
