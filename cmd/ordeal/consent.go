package main

import (
	"bufio"
	"context"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// How long an answer may take. A pipe that stays silent must not hold up CI.
const (
	terminalTimeout = 10 * time.Minute
	pipeTimeout     = 2 * time.Second
)

// confirm shows what a run would do, and returns an error unless the user agrees, or gave --yes.
func (a *app) confirm(ctx context.Context, intent string, yes bool) error {
	if intent == a.agreed {
		return nil
	}
	a.console.Note(intent)
	if !yes {
		a.console.Note("Go on? [yes/no]")
		if answer := readAnswer(ctx); answer != "yes" && answer != "y" {
			return exit.Usage("nothing was run; answer yes, or give --yes")
		}
	}
	a.agreed = intent
	return nil
}

// readAnswer returns a line of standard input in lower case, or "" if none comes in time.
func readAnswer(ctx context.Context) string {
	timeout := pipeTimeout
	if term.IsTerminal(int(os.Stdin.Fd())) {
		timeout = terminalTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	input := bufio.NewScanner(os.Stdin)
	err := interruptible(ctx, func() error {
		input.Scan()
		return input.Err()
	})
	if err != nil {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(input.Text()))
}
