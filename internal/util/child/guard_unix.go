//go:build unix

package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Any program that links this package, a test too, can so serve as its own guard.
func init() {
	if len(os.Args) > 1 && os.Args[0] == guardName {
		guardTree(os.Args[1:])
		syscall.Exit(0)
	}
}

// guardTree runs a program, and ends all that it started when the standard input closes. That is a pipe
// from Ordeal, which the system closes however Ordeal ends. File 3 takes the program's status.
func guardTree(argv []string) {
	const reportFD = 3
	syscall.CloseOnExec(reportFD)
	report := os.NewFile(reportFD, "report")
	// They are caught and not ignored, since the program would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	program := exec.Command(argv[0], argv[1:]...)
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	err := adoptOrphans()
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		_, _ = fmt.Fprint(report, err)
		return
	}
	childless := make(chan struct{})
	go func() {
		defer close(childless)
		for {
			var status syscall.WaitStatus
			switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
			case errors.Is(err, syscall.ECHILD):
				return
			case pid == program.Process.Pid:
				_, _ = io.WriteString(report, describe(status)) // Ordeal may be dead
				_ = report.Close()
			}
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
	endDescendants(childless)
}

func describe(status syscall.WaitStatus) string {
	switch {
	case status.Signaled():
		return "signal: " + status.Signal().String()
	case status.ExitStatus() != 0:
		return fmt.Sprint("exit status ", status.ExitStatus())
	}
	return succeeded
}
