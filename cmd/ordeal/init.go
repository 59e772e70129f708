package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

//go:embed init.yaml
var firstScenario string

func (a *app) init() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a scenario for your own service, with the standard faults",
		Long: "Write a short, commented scenario to FILE, or to ordeal.yaml. A file that exists is left alone.\n" +
			"Fill in the command that starts your service, and give the file to `ordeal run`.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := "ordeal.yaml"
			if len(args) == 1 {
				path = args[0]
			}
			switch err := writeNew(path, firstScenario); {
			case errors.Is(err, fs.ErrExist):
				return exit.Usage("%s exists, and is left as it is; name another file", path)
			case err != nil:
				return exit.Usage("write the scenario: %v", err)
			}
			return a.answer(map[string]string{"file": path}, fmt.Sprintf(
				"wrote %s; fill in application.command, and then: %s", path, shell.Ordeal("", "run", path)))
		},
	}
}

// writeNew leaves no part of a file behind, since that would stand in the way of the next try.
func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
