//go:build long

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestAHuntKeepsTheRunInWhichABrokerDied(t *testing.T) {
	api, dir := daemon(t), t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	hunting, ended := context.WithCancel(ctx)
	done, file := make(chan outcome, 1), scenario(t, "claim: {order: key}\nduration: 2m")
	go func() {
		done <- invoke(ctx, "hunt", file, "--cluster", "docker", "--out", dir)
		ended()
	}()
	wait.Until(hunting, 10*time.Minute, func() bool { return loadHasBegun(filepath.Join(dir, "current")) })
	killBroker2(t, api)
	wait.Until(hunting, 3*time.Minute, func() bool {
		totals, _ := os.ReadFile(filepath.Join(dir, "hunt.json"))
		return !strings.Contains(string(totals), `"runs": 0`)
	})
	interrupt()
	if o := <-done; !strings.Contains(o.stdout, "problem-1-1: broker 2 died by itself") {
		t.Errorf("%+v", o)
	}
	expect(t, 3, "broker 2 died by itself", "check", filepath.Join(dir, "problem-1-1"))
}
