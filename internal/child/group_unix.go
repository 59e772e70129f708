//go:build unix

package child

import "syscall"

const (
	kill   = syscall.SIGKILL
	stop   = syscall.SIGSTOP
	resume = syscall.SIGCONT
)

// inGroup puts a process in the group of a leader, or with 0 in a new one.
func inGroup(leader int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
}

func (p *Process) signal(s syscall.Signal) error { return syscall.Kill(-p.guard.Process.Pid, s) }
