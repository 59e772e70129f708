// Package linear asks porcupine whether a short window of operations is linearizable.
//
// The search is bounded in steps, not in time, so that a result is the same on every machine.
package linear
