// Package input takes the wrappings off a history (compression, a byte order mark, UTF-16), and
// bounds what a small input can make a reader do.
package input
