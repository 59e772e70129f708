//go:build !darwin

package dockerapi

import (
	"os"
	"strings"
)

// bootID names this machine until it restarts. It is "" where the system does not say.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
