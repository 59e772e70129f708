// Package exit holds the exit codes, and lets an error carry its own.
package exit
