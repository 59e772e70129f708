// Package drivers describes the client libraries that can replace the built-in client, and builds the
// program, called a driver, through which Ordeal uses each.
//
// A library is one folder under _libraries: a manifest.yaml and the driver's source. The manifest
// holds all that other packages need to know about the library, so none of them tests its name. The
// go command ignores folders that start with an underscore, so no library becomes a dependency of
// Ordeal. A driver is built on first use with the machine's own tools, and kept in the user's cache.
//
// A [Client] written as exec:PATH is the user's own driver. It is not built, and its manifest is an
// optional file beside it. This package never executes a driver: package protocol does.
package drivers
