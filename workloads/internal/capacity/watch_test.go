package capacity

import (
	"context"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestARefusedSocketEndsTheRunThoughFilesAreFreeAgain(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() {
		for wait.For(ctx, watchEvery) {
			openfiles.Refused(syscall.EMFILE)
		}
	}()
	if err := Watch(ctx); err == nil || !strings.Contains(err.Error(), "open files") {
		t.Errorf("got %v, want the limit on open files", err)
	}
}
