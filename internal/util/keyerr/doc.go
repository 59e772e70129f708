// Package keyerr ties a validation error to the scenario key that caused it, so that the loader can
// report the key's line.
//
// A key is a dotted path in which list items count from 0, as in "consumers.1.count". Each validator
// names the key relative to the section that it checks, and its caller adds the rest with [Under].
// Wrapping such an error in any other way hides the key.
package keyerr
