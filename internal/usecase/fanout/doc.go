// Package fanout makes the shards of a suite or a hunt in workers elsewhere, and brings their folders back.
//
// Each attempt at a shard has a folder of its own, which is filled while the shard runs. So what a worker had found
// stays when the worker is lost, and a later attempt adds to it and replaces nothing. The caller merges the folders.
// Who schedules the workers, and gives a shard another, is up to a [Pool].
package fanout
