// Package spelling matches what a user typed against the valid names.
package spelling
