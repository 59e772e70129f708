// The go.mod of the agent when it is compiled on the user's machine. A test keeps it equal to Ordeal's own.
module github.com/ordeal-harness/ordeal/clusters/internal/agent

go 1.26.8

require (
	github.com/google/nftables v0.3.0
	github.com/hashicorp/yamux v0.1.2
	github.com/mdlayher/netlink v1.7.3-0.20250113171957-fbb4dce95f42
	github.com/mdlayher/socket v0.5.0
	golang.org/x/net v0.63.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/time v0.16.0
)
