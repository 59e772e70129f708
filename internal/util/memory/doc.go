// Package memory lets work that grows with its input stop with an error, before the system stops it.
package memory
