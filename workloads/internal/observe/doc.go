// Package observe is the harness's own view of the logs: their ends, the groups' offsets, and the
// final read. It goes around the wire proxy, so no fault there can bend what it sees.
package observe
