package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/reports"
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
	// given holds the arguments, and the files that they name, for the secrets among them.
	given []secret.Text
	// began says that a command's own code ran, and answered that it has written its document.
	began, answered bool
	// code is the exit code, unless an error has another.
	code int
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: console.Stdout{Writer: stdout}, console: console.New(stderr), given: secret.Arguments(args)}
	root := &cobra.Command{
		Use: "ordeal", Short: "Verify Kafka's order and delivery guarantees under faults", Long: about,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			err := keepAllGiven(c.Flags(), args)
			a.began = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document on stdout, and nothing else")
	root.AddCommand(a.run(), a.verify(), a.audit(), a.hunt(), a.shrink(), a.replay(),
		a.check(), a.report(), a.list(), a.show(), a.schema(), a.history(), a.image(), a.doctor(), a.clean(), a.version())
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return errors.New(unknownFlag.ReplaceAllString(err.Error(), "$1"))
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	a.console.Clear()
	code := a.code
	switch {
	case ctx.Err() != nil:
		code, err = exit.Interrupted, context.Cause(ctx)
	case err != nil && !a.began:
		code, err = exit.BadInput, fmt.Errorf("%w\nsee `%s --help`", err, command.CommandPath())
	case err != nil:
		code = exit.Of(err)
	}
	if a.code == exit.Violation {
		code = exit.Violation
	}
	if err != nil {
		secrets := secret.New(os.Environ(), nil)
		secrets.Learn(a.given)
		message := secrets.MaskMessage(err.Error())
		a.console.Note("ordeal: " + message)
		if !a.answered && (a.json || slices.Contains(args, "--json")) {
			_ = a.print(map[string]any{"error": message, "exit": code}) // stderr has it already
		}
	}
	return code
}

// print writes the one JSON document.
func (a *app) print(document any) error {
	a.answered = true
	out := json.NewEncoder(a.stdout)
	out.SetIndent("", "  ")
	return out.Encode(document)
}

// answer writes a document with --json, and else text.
func (a *app) answer(document any, text string) error {
	if a.json {
		return a.print(document)
	}
	_, err := fmt.Fprintln(a.stdout, console.Lines(text))
	return err
}

// verdict prints a result, and makes its verdict the exit code.
func (a *app) verdict(r *checker.Result, reportPath string) error {
	a.console.Clear()
	a.code, a.answered = exit.OfVerdict(r.Verdict), true
	if a.json {
		return reports.WriteJSON(a.stdout, r)
	}
	return reports.WriteVerdict(a.stdout, r, reportPath, console.Color(a.stdout))
}

// verdictWith is verdict with one more field in the document, or more lines of text.
func (a *app) verdictWith(r *checker.Result, reportPath, field string, value any, text string) error {
	if !a.json {
		return errors.Join(a.verdict(r, reportPath), a.answer(nil, "\n"+text))
	}
	a.code = exit.OfVerdict(r.Verdict)
	var result bytes.Buffer
	var document map[string]json.RawMessage
	err := errors.Join(reports.WriteJSON(&result, r), json.Unmarshal(result.Bytes(), &document))
	if err == nil {
		document[field], err = json.Marshal(value)
	}
	return errors.Join(err, a.print(document))
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error {
		return exit.Usage("%s needs a command, such as `%s`", c.CommandPath(), commands[0].CommandPath())
	}}
	c.AddCommand(commands...)
	return c
}
