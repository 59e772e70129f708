//go:build !unix

package child

import (
	"errors"
	"syscall"
)

// These let Ordeal build where there are no process groups. There Start fails, for want of a guard.
const kill, stop, resume, terminate = syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL

func inGroup(int) *syscall.SysProcAttr { return nil }

func inSession() *syscall.SysProcAttr { return nil }

func signalGroup(int, syscall.Signal) error { return errors.ErrUnsupported }
