// Package drivers names the client libraries that can stand in for the built-in client, and builds
// the program that drives each.
//
// The programs' sources are under _source, where the go command does not look, so that no library
// becomes a dependency of Ordeal. One is built on first use, with the machine's own Go, Maven or
// pip, and kept in the user's cache folder.
package drivers
