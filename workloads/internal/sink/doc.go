// Package sink is where a group's effects go: a SQLite file that outlives any consumer's crash.
package sink
