// Package shell writes the commands that Ordeal prints, so that a POSIX shell runs them as they stand.
package shell
