// Package application starts the instances of the user's own program, and crashes, freezes and scales them.
//
// An instance is a command or a container. This package knows nothing of what it does: package effects reads that.
package application
