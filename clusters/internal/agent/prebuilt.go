//go:build prebuilt_agent

package agent

import "embed"

//go:embed prebuilt/linux-*
var prebuilt embed.FS
