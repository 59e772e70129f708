// Package loopback gives a container a loopback that shares ports with Ordeal's, so that 127.0.0.1:PORT means the
// same to an application's image as to a command. The connections go through an agent's tunnel, so this needs no host
// networking, and works wherever the daemon runs. Beyond its loopback, the container is on the default bridge.
package loopback
