// Package edn reads a stream of EDN values, as Clojure prints them: with records, tagged literals,
// stack traces, ratios and regular expressions, which the EDN specification leaves out.
//
// A value is a view of a buffer, and costs no allocation. Only integers are converted;
// all else stays as it is spelt, and a tag or metadata gives way to the value that it marks.
package edn
