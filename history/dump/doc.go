// Package dump reads the records that `kcat -J` and `kafka-console-consumer` print.
//
// A Reader cuts the input into chunks, which several Parsers may read at once. Each line says which tool printed it,
// so dumps may be joined. A line that is no record is counted and never quoted, since it may be part of a payload.
//
// The console consumer escapes nothing. A key or value that reads "null" is null here, a key ends at its first tab,
// and a header's value at its first comma.
package dump
