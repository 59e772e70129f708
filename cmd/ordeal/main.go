package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/ordeal-harness/ordeal/internal/util/memory"
)

func main() {
	memory.LimitRuntime()
	// The collector counts this and the system does not, as it is never touched. So a short check
	// ends before the first collection.
	ballast := make([]byte, 64<<20)
	// A closed pipe must not end the program before it has removed its containers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // to listen for it would undo nohup
		ending = append(ending, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
