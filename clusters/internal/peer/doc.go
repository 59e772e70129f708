// Package peer says whose process is at the other end of a loopback connection. It asks the kernel's
// socket table, which no client can forge, and works on Linux only.
package peer
