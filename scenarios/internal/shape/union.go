package shape

import (
	"reflect"
	"slices"
)

// Union gives a Struct further keys, which depend on the value of one of its fields, as a fault's do on its kind.
type Union struct {
	// Selector is the key of the field that names the variant.
	Selector string
	// Index locates the interface field that holds the struct of the variant's own keys.
	Index    []int
	Variants []Variant
}

// Variant is one case of a Union.
type Variant struct {
	Name, Doc string
	// Keys are all that it takes besides the selector: some of the Struct's, and its own.
	Keys []string
	// Go is the struct of its own keys, and Type describes that.
	Go   reflect.Type
	Type *Type
}

// NewVariant describes a variant whose own keys are the fields of the struct value.
func NewVariant(name string, value any, words map[string][]string) Variant {
	g := reflect.TypeOf(value)
	return Variant{Name: name, Go: g, Type: describe(g, "", name, words)}
}

// SetUnion gives a Struct its Union, and makes the variants' names the values of the selector.
func (t *Type) SetUnion(u *Union) {
	t.Union = u
	selector := t.Field(u.Selector).Type
	for _, v := range u.Variants {
		selector.Words = append(selector.Words, v.Name)
	}
}

// Variant returns the variant of that name, or nil.
func (u *Union) Variant(name string) *Variant {
	for i := range u.Variants {
		if u.Variants[i].Name == name {
			return &u.Variants[i]
		}
	}
	return nil
}

// AllFields returns a Struct's Fields, and then those of its variants. Of several with one key, it has the first.
func (t *Type) AllFields() []Field {
	if t.Union == nil {
		return t.Fields
	}
	all := slices.Clone(t.Fields)
	for _, v := range t.Union.Variants {
		for _, f := range v.Type.Fields {
			if !slices.ContainsFunc(all, func(other Field) bool { return other.Key == f.Key }) {
				all = append(all, f)
			}
		}
	}
	return all
}
