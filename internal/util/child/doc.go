// Package child runs the user's programs: a service under test, a driver, or the command of a fault.
//
// Nothing that it starts outlives Ordeal, even if Ordeal is killed. Beside each program runs a guard: a small
// /bin/sh script that reads a pipe from Ordeal, and kills the program when the pipe closes. The system closes the
// pipe however Ordeal ends. The package installs no signal handler and changes nothing else of its own process.
//
//   - A [Process] is a process group, which can be killed and frozen as one.
//   - A [Tree] also covers the processes that leave the group, on Linux.
//   - [Run] has no guard, for a repair whose background processes must live on.
//
// It needs a Unix. Elsewhere it builds, but starting a Process or a Tree fails.
package child
