// Package expression compiles and evaluates the expressions of a service's effects, in the language of
// github.com/expr-lang/expr.
//
// It changes one thing in that language. Values come from JSON, SQL and headers, which spell one number in several
// ways, so == and != compare them as numbers: 7, 7.0 and "7" are equal, and so are 0.07 * 100 and 7.
package expression
