// Command ordeal breaks a Kafka cluster under load, and judges whether it kept its promises of
// order and delivery.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

func main() {
	// The checker's columns hold no pointers, so collecting often costs little and bounds the peak.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	// A closed pipe must not end the program before it has removed its containers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
