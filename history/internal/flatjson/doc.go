// Package flatjson scans a JSON object whose values are strings, numbers or null.
//
// Unlike encoding/json it tells a missing member from a zero one, shows a repeated name, minds the
// case of names, and allocates only for strings with escapes.
package flatjson
