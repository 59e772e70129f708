// Package block frames the native history file: a signature, a version, and checksummed blocks.
//
// A block's head has a checksum of its own. Without it, a flipped bit in a length would send the
// reader past the end of the file, and damage would pass for a file that was merely cut short.
package block
