// Package reports presents results: on a terminal, as JSON, as HTML, as Markdown and as JUnit XML.
//
// It judges nothing. A [checker.Result] or a [Suite] is first put into words once, as a view, and
// the formats only lay that view out, so they cannot disagree. The JSON forms are the exception:
// they carry the data itself, unchanged.
//
// Nothing here knows the name of a back end or a fault, or parses a sentence of ours: pages read the
// result's fields. version1.go fills those in for a suite.json that was stored without them.
//
// Keys, names and errors come from users and from clusters, so a view spells out every character
// that could move a cursor or reorder a line, and each format then escapes its own markup.
//
// A page is one file with no script and no external request. Every outcome has its own word and
// sign, so none depends on colour. Only the functions that are called Rewrite replace a file.
package reports
