// Package bind fills a struct from a YAML tree, as its shape directs.
//
// It is lenient about spelling and strict about meaning. Letter case and quotes never matter, and
// one item stands for a list of one; but every key must be known, and every value must have exactly
// one reading. A null, like an empty section, is an absent key.
package bind
