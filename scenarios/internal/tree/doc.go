// Package tree reads a YAML file into plain values that remember their lines.
//
// Aliases and merge keys are resolved while reading, within fixed limits. Scalars stay the text that
// was typed: only the key's type can say whether 3.10 is a number or a version. Nodes are never
// changed once made, so trees may share them.
package tree
