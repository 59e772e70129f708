// Package nearest matches what a user typed against the valid names.
package nearest
