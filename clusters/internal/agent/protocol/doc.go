// Package protocol holds what Ordeal and its agent agree on: paths, ports, and the arguments of the calls.
// Both sides are always built from the same source, so the protocol has no versions.
package protocol
