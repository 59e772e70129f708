package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// source is a module of its own once program.mod and program.sum have their usual names. With those names here,
// the folder would be left out of Ordeal's module.
//
//go:embed program.mod program.sum program/*.go protocol/*.go tunnel/*.go
var source embed.FS

// Executable is the agent's program for Linux on one architecture.
type Executable struct{ architecture string }

// For returns the program for an architecture, named as GOARCH does.
func For(architecture string) Executable { return Executable{architecture} }

func (e Executable) prebuiltPath() string { return "prebuilt/linux-" + e.architecture }

// Prebuilt says whether this build of Ordeal holds the program, which then needs no compiling.
func (e Executable) Prebuilt() bool {
	_, err := fs.Stat(prebuilt, e.prebuiltPath())
	return err == nil
}

// ID changes whenever the program does, so a back end can cache by it. It compiles nothing.
func (e Executable) ID() (string, error) {
	files, root := source, "."
	if e.Prebuilt() {
		files, root = prebuilt, e.prebuiltPath()
	}
	sum := sha256.New()
	err := fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(sum, file)
		return errors.Join(err, file.Close())
	})
	return fmt.Sprintf("%x-%s", sum.Sum(nil)[:8], e.architecture), err
}

// Check says what this machine lacks for Bytes, if anything.
func (e Executable) Check() error {
	if e.Prebuilt() {
		return nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("this build of Ordeal compiles its agent for linux/%s on first use, and go is not on "+
			"the PATH: add it, or use a release archive, which has the agent built in", e.architecture)
	}
	return nil
}

// Bytes returns the program, which it compiles unless it is Prebuilt.
func (e Executable) Bytes(ctx context.Context) ([]byte, error) {
	if e.Prebuilt() {
		return prebuilt.ReadFile(e.prebuiltPath())
	}
	if err := e.Check(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "ordeal-agent-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeModule(dir); err != nil {
		return nil, err
	}
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", "agent", "./program")
	build.Dir = dir
	build.WaitDelay = time.Second
	// The user's own target, workspace and flags, such as -race or -mod=vendor, must not apply.
	build.Env = append(build.Environ(), "GOOS=linux", "GOARCH="+e.architecture, "CGO_ENABLED=0",
		"GOWORK=off", "GOFLAGS=-buildvcs=false", "GOTMPDIR="+dir)
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compile the node agent: %w\n%s", err, bytes.TrimSpace(output))
	}
	return os.ReadFile(filepath.Join(dir, "agent"))
}

func writeModule(dir string) error {
	if err := os.CopyFS(dir, source); err != nil {
		return err
	}
	return errors.Join(
		os.Rename(filepath.Join(dir, "program.mod"), filepath.Join(dir, "go.mod")),
		os.Rename(filepath.Join(dir, "program.sum"), filepath.Join(dir, "go.sum")))
}
