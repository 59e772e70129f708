package leftovers

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Process names one process, even after its id has gone to another.
type Process struct {
	// Host names the space in which PID means something.
	Host, PID, Started string
}

// Self returns this process.
func Self() Process {
	name, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	started, _ := processStart(os.Getpid())
	return Process{Host: name + " " + namespace, PID: strconv.Itoa(os.Getpid()), Started: started}
}

// stat returns a process's state and the fields that follow it, or nil where /proc is missing.
func stat(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name before the last parenthesis may hold spaces.
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if len(fields) < 20 {
		return nil
	}
	return fields
}

// processStart returns "" where /proc is missing.
func processStart(pid int) (started string, zombie bool) {
	if fields := stat(pid); fields != nil {
		return fields[19], fields[0] == "Z"
	}
	return "", false
}

// Gone says whether the process has certainly ended.
func (p Process) Gone() bool {
	pid, err := strconv.Atoi(p.PID)
	if err != nil || pid <= 0 || p.Host != Self().Host {
		return false
	}
	if started, zombie := processStart(pid); started != "" {
		return zombie || started != p.Started
	}
	process, err := os.FindProcess(pid)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
