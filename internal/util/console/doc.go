// Package console shows progress: a line that is redrawn on a terminal, and plain lines elsewhere.
package console
