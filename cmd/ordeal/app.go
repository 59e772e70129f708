package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
)

const about = `Ordeal runs keyed producers and consumers against Kafka, breaks things, records what every
client saw, and checks that history for order, loss and duplication.

Exit codes: 0 pass, 1 violation, 2 bad usage or input, 3 inconclusive,
4 the harness or the cluster could not run, 130 interrupted.`

// unknownFlag matches the parser's error, and leaves out of its group the flag's value, which may be a password.
var unknownFlag = regexp.MustCompile(`(?s)^((?:unknown .*?|bad flag syntax:) -[\w.-]*).*`)

// app is one invocation.
type app struct {
	stdout  io.Writer
	console *console.Console
	json    bool
	// mask takes the secrets of the command's flags and files out of an error.
	mask func(error) error
	// parsed says that the command line was accepted, so that an error is the command's own.
	parsed bool
	// answered says that the command has written its one document.
	answered bool
	// agreed is what the user last agreed to.
	agreed string
	// code is the exit code, unless an error has another.
	code int
}

// execute runs a command line, and returns its exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{
		stdout:  console.Stdout{Writer: stdout},
		console: console.New(stderr),
		mask:    func(err error) error { return err },
	}
	root := a.root(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	a.console.Clear()

	code := a.code
	switch {
	case ctx.Err() != nil:
		code = exit.Interrupted
		err = context.Cause(ctx)
	case err != nil && !a.parsed:
		code = exit.BadInput
		err = fmt.Errorf("%w\nsee `%s --help`", err, command.CommandPath())
	case err != nil:
		code = exit.Of(err)
	}
	if a.code == exit.Violation {
		code = exit.Violation // a proven violation outranks any error
	}
	if err != nil {
		a.printError(err, code, args)
	}
	return code
}

func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:           "ordeal",
		Short:         "Verify Kafka's order and delivery guarantees under faults",
		Long:          about,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			err := checkRepeatedFlags(c.Flags(), args)
			a.parsed = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document on stdout, and nothing else")
	root.AddCommand(
		a.init(), a.run(), a.verify(), a.audit(), a.hunt(), a.shrink(), a.replay(),
		a.check(), a.scan(), a.explain(), a.compare(), a.report(), a.history(),
		a.list(), a.show(), a.schema(),
		a.driver(), a.image(), a.role(), a.doctor(), a.clean(), a.version(),
	)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return errors.New(unknownFlag.ReplaceAllString(err.Error(), "$1"))
	})
	root.SetArgs(args)
	return root
}

func (a *app) printError(err error, code int, args []string) {
	secrets := secret.New(os.Environ(), nil)
	secrets.Learn(secret.Arguments(args))
	message := secrets.MaskMessage(a.mask(err).Error())
	a.console.Note("ordeal: " + message)
	// The parser may have stopped before it came to --json.
	if !a.answered && (a.json || slices.Contains(args, "--json")) {
		_ = a.printJSON(map[string]any{"error": message, "exit": code}) // stderr has it already
	}
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return exit.Usage("%s needs a command, such as `%s`", c.CommandPath(), commands[0].CommandPath())
		},
	}
	c.AddCommand(commands...)
	return c
}

// interruptible lets Ctrl-C end work that only reads, and so has nothing to clean up. The program's
// exit then ends its goroutine.
func interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
