// Package dockerapi talks to the Docker daemon through its API: it finds the daemon, labels what a
// run creates, and removes it again.
//
// It takes the daemon's address from DOCKER_HOST or the Docker CLI's current context, and refuses a daemon on
// another machine. Labels name the process that made a thing, so a later run can remove what a killed one left.
package dockerapi
