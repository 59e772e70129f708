// Package archive writes the reports of stored runs again: one run, one suite, the shards of a
// suite, or many nights of those.
package archive
