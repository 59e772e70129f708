// Package facts reads a history once into columns, and derives what all checks share: how each
// transaction ended, what the log holds, and which processings took hold. It judges nothing.
//
// A record is a row of Sends. A position is an event's index in the history, and so its place in
// real time. A time is in microseconds, and never goes back.
package facts
