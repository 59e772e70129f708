// Package codec runs the user's command that turns JSON into the bytes of a record's value, and back.
//
// The command lives as long as the run. It answers each line of its input with one line of its output:
//
//	{"op": "encode", "topic": "orders", "value": {"id": "7"}}   {"bytes": "BASE64"}
//	{"op": "decode", "topic": "charges", "bytes": "BASE64"}     {"value": {"id": "7"}} or {"error": "why not"}
package codec
