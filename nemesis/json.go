package nemesis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// sharedKeys is a Fault without its JSON methods.
type sharedKeys Fault

// MarshalJSON writes the shared keys and the kind's own as one object, as a scenario has them.
func (f Fault) MarshalJSON() ([]byte, error) { return marshalJoined(sharedKeys(f), f.action()) }

// UnmarshalJSON reads what MarshalJSON writes. It leaves an unknown kind, and a key of another kind, to Validate.
func (f *Fault) UnmarshalJSON(data []byte) error {
	*f = Fault{}
	if err := json.Unmarshal(data, (*sharedKeys)(f)); err != nil {
		return err
	}
	keys := addressable(f.action())
	if err := json.Unmarshal(data, keys.Interface()); err != nil {
		return err
	}
	f.Action = keys.Elem().Interface().(Action)

	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	own := ownKeysOf(f.Action)
	for _, other := range actions() {
		for _, key := range ownKeysOf(other) {
			if given[key] != nil && !slices.Contains(own, key) {
				f.foreignKey = key
			}
		}
	}
	return nil
}

// MarshalJSON writes the fault and its schedule as one object.
func (p Planned) MarshalJSON() ([]byte, error) { return marshalJoined(p.Fault, p.Schedule) }

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Planned) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &p.Fault); err != nil {
		return err
	}
	return json.Unmarshal(data, &p.Schedule)
}

// marshalJoined writes one object with the members of several, in order.
func marshalJoined(objects ...any) ([]byte, error) {
	var members [][]byte
	for _, object := range objects {
		text, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		if inner := text[1 : len(text)-1]; len(inner) > 0 {
			members = append(members, inner)
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
