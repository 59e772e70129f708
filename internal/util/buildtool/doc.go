// Package buildtool runs a build tool of this machine, such as Maven or Go, to its end.
package buildtool
