//go:build !linux

package child

import "os"

func executable() (string, error) { return os.Executable() }

func adoptOrphans() error { return nil }

// endDescendants kills the guard's process group, and the guard with it.
func endDescendants(<-chan struct{}) { _ = signalGroup(os.Getpid(), kill) }
