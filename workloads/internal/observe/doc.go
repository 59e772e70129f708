// Package observe is the harness's own view of the logs: their starts and ends, the groups' offsets, the live read
// and the final read. It also writes what the harness needs in order to see: sentinel records, a group's first
// offsets or its settings, and the probe.
//
// All but the probe goes around the wire proxy, so that no fault there can change what it sees.
package observe
