// Package dockerapi talks to a daemon through Docker's API, which Podman serves too: it finds the daemon, labels what
// a run creates, and removes it again.
//
// The daemon may be in a virtual machine or on another host, so nothing here assumes that it shares Ordeal's files,
// loopback or processes. Labels name the process that made a thing, so a later run can remove what a killed one left.
package dockerapi
