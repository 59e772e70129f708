// Package compare puts two stored runs or suites side by side, and says whether the second breaks a claim that the
// first kept.
package compare
