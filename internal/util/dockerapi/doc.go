// Package dockerapi talks to the Docker daemon through its API: it finds the daemon, labels what a
// run creates, and removes it again.
package dockerapi
