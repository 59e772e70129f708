//go:build unix

package child

import "syscall"

const (
	kill      = syscall.SIGKILL
	stop      = syscall.SIGSTOP
	resume    = syscall.SIGCONT
	terminate = syscall.SIGTERM
)

// inGroup puts a process in the group of a leader, or with 0 in a new one.
func inGroup(leader int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
}

// inSession puts a process in a new session and group, which no terminal signals.
func inSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func signalGroup(leader int, s syscall.Signal) error { return syscall.Kill(-leader, s) }
