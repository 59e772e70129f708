//go:build !prebuilt_agent

package agent

import "embed"

// prebuilt is empty, so the agent is compiled on first use.
var prebuilt embed.FS
