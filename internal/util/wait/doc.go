// Package wait has the two ways in which Ordeal waits: for a time, and for a condition. Both are
// bounded, and end with their context.
package wait
