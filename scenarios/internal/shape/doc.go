// Package shape turns tagged Go structs into a description of the YAML that fills them. The loader,
// the JSON Schema and the key reference all work from that one description.
//
// A field is a key if it has one of these tags:
//
//	yaml:"key"       its name; yaml:",inline" lifts a struct's keys into its parent
//	default:"..."    YAML that stands in when the key is absent
//	enum:"a,b"       its values, matched in any letter case and stored as listed
//	min:"1" max:"7"  bounds on a number or duration, or else on a list's length
//	required:"true"  it must be given, and not be empty
//
// A type with an UnmarshalText method judges a scalar's text itself, and its enum only informs editors.
// Descriptions of keys are no tags: [Type.Describe] adds them. A [Union] adds keys that depend on another key.
package shape
