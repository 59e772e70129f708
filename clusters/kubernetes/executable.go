package kubernetes

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
)

var errNotSendable = errors.New("this build of Ordeal cannot run in the pods")

// self stays this program even if its file is replaced.
const self = "/proc/self/exe"

// checkSendable says why this executable could not run in an image that has nothing but java.
func checkSendable() error {
	program, err := elf.Open(self)
	if err != nil {
		return fmt.Errorf("%w, as it is for %s", errNotSendable, runtime.GOOS)
	}
	defer program.Close()
	if program.Section(".interp") != nil || !agent.For(runtime.GOARCH).Prebuilt() {
		return fmt.Errorf("%w, as it is not that of a release or of `make build`, which is static and holds the agent",
			errNotSendable)
	}
	return nil
}

func ownExecutable(architecture string) ([]byte, error) {
	if architecture != runtime.GOARCH {
		return nil, fmt.Errorf("%w, as it is for %s and they are on %s; "+
			"name an image that has Ordeal with --shard-image",
			errNotSendable, runtime.GOARCH, architecture)
	}
	return os.ReadFile(self)
}
