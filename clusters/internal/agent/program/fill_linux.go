package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// fill takes all the room of a folder that is a tmpfs of its own. Any other may be the machine's disk, or its memory.
func fill(dir string) error {
	var system unix.Statfs_t
	var own, parent unix.Stat_t
	if err := errors.Join(unix.Statfs(dir, &system), unix.Stat(dir, &own), unix.Stat(dir+"/..", &parent)); err != nil {
		return err
	}
	if system.Type != unix.TMPFS_MAGIC || own.Dev == parent.Dev {
		return fmt.Errorf("%s is not a disk of its own, so it is not filled", dir)
	}
	filler, err := os.OpenFile(filepath.Join(dir, fillerName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer filler.Close()
	for zeros := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(zeros)
	}
	if errors.Is(err, unix.ENOSPC) {
		return nil
	}
	return err
}
