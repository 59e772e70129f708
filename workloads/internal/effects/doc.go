// Package effects reads what the user's program has done, from wherever that lands.
//
// Nothing is known of the program but its effects. Each one carries the id of an input, and is recorded as the
// processing of that input. A Source only reports effects. The Recorder finds their ids, writes the history, and
// tells the drain how far the program has got.
//
// To add a source, implement Source in a file of its own, and add its kind to the list in kinds.go. A scenario
// chooses it with `application.effects: [{KEY: VALUE}]`. A run has one source, and every input is owed one effect.
package effects
