package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// A gated process has a seccomp filter that makes each fsync and fdatasync wait for the word of the node's agent.
// That needs no capability. The process hands the filter's listener over through a socket of their network namespace,
// so no other node's flushes can be reached.
var gateAddress = &net.UnixAddr{Net: "unix", Name: "@ordeal-syncs"}

const trialTimeout = 10 * time.Second

// notification and verdict are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id uint64
	_  [72]byte
}

type verdict struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// runGated becomes a command, under the filter. With none it flushes once, as a trial.
func runGated(command []string) error {
	runtime.LockOSThread() // the filter is this thread's, and the command inherits it
	listener, err := installFilter()
	if err != nil {
		return fmt.Errorf("install a seccomp filter: %w", err)
	}
	conn, err := net.DialUnix("unix", nil, gateAddress)
	if err != nil {
		return err
	}
	if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(listener), nil); err != nil {
		return err
	}
	if len(command) == 0 {
		if err := unix.Fsync(-1); !errors.Is(err, unix.EBADF) {
			return fmt.Errorf("a flush did not get through the filter: %w", err)
		}
		return nil
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return unix.Exec(path, command, os.Environ())
}

func installFilter() (listener int, err error) {
	const compare = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: compare, K: unix.SYS_FSYNC, Jt: 2},
		{Code: compare, K: unix.SYS_FDATASYNC, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

// open serves gated processes from now on, and tries that with the copy of the agent that will start them.
func (g *syncGate) open(program string) error {
	listener, err := net.ListenUnix("unix", gateAddress)
	if err != nil {
		return err
	}
	go func() {
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			go g.receive(conn)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), trialTimeout)
	defer cancel()
	if output, err := exec.CommandContext(ctx, program, protocol.Gated).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (g *syncGate) receive(conn *net.UnixConn) {
	defer conn.Close()
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	for _, message := range messages {
		listeners, _ := unix.ParseUnixRights(&message)
		for _, listener := range listeners {
			g.serve(listener)
		}
	}
}

// serve answers for one process until it ends.
func (g *syncGate) serve(listener int) {
	var answering sync.WaitGroup
	defer unix.Close(listener)
	defer answering.Wait()
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err == nil && ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if ready[0].Revents&unix.POLLIN == 0 ||
			ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue // a signal has interrupted the wait, or the flush
		}
		answering.Go(func() {
			latency, fail := g.meet()
			time.Sleep(latency)
			v := verdict{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			if fail {
				v = verdict{id: n.id, errno: -int32(unix.EIO)}
			}
			_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&v)) // the caller may be gone
		})
	}
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	return errno
}
