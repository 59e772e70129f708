// Package conventions holds only tests: those of the rules in docs/architecture.md, which span the
// whole repository.
package conventions
