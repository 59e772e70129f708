// Package effects reads what the user's service has done, from wherever that lands.
//
// Each entry of `effects` has a source, and is a group of its own in the history. A source only reports effects. It
// is a Stream, whose effects stay as they landed, or a Table, whose rows may change, so that only its last reading
// counts. An entry evaluates the scenario's expressions, and records what they gave: the input that an effect names,
// the inputs that are owed nothing, the effects that fail their check, and each key's final value. The checker needs
// no expression, and judges a stored history as it did the run.
//
// An effect that cannot be read is a wrong effect if others of its source can be. If none can, the scenario is more
// likely at fault than the service, and the run ends with an error that shows the first.
//
// To add a source, implement Stream or Table in a file of its own, and add its kind to the list in kinds.go.
package effects
