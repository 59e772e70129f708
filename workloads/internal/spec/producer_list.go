package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// ProducerList is the `producers` section. Each entry has its own client and settings, and all write the same keys.
// An empty list stands for one entry with the defaults.
type ProducerList []Producers

// sharedKeys describe the records and the topic, and not a client. One entry gives such a key for all.
var sharedKeys = []string{
	"keys", "key-names", "key-weights", "distribution", "record-size", "payload", "on-add-partitions",
}

// Entries returns a copy of the list that is never empty.
func (l ProducerList) Entries() ProducerList {
	if len(l) == 0 {
		return ProducerList{{}}
	}
	return slices.Clone(l)
}

// Resolve is the function of that name, for every entry. Each entry of the result has the shared keys.
func (l ProducerList) Resolve(groups []Group) (ProducerList, []Group, error) {
	entries, err := l.share()
	var resolvedGroups []Group
	for i, p := range entries {
		var mistake error
		entries[i], resolvedGroups, mistake = Resolve(p, groups)
		if len(l) > 1 && p.Ownership == Exclusive {
			mistake = keyerr.Errorf("producers.ownership",
				"the entries of a list write the same keys, so no producer owns one: leave this out")
		}
		err = cmp.Or(err, l.Blame(i, mistake))
	}
	return entries, resolvedGroups, err
}

// share returns the entries, each with the shared keys that any has. It is an error if two give different values.
func (l ProducerList) share() (entries ProducerList, err error) {
	entries = l.Entries()
	for _, key := range sharedKeys {
		giver := l.giver(key)
		if giver < 0 {
			continue
		}
		value := fieldsOf(&l[giver])[key]
		for i := range entries {
			own := fieldsOf(&entries[i])[key]
			if !own.IsZero() && !reflect.DeepEqual(own.Interface(), value.Interface()) {
				err = cmp.Or(err, keyerr.Errorf(fmt.Sprintf("producers.%d.%s", i, key),
					"it differs from producers.%d.%s, and holds for all entries: give it once", giver, key))
			}
			own.Set(value)
		}
	}
	return entries, err
}

// giver returns the index of the first entry that has a key, or -1.
func (l ProducerList) giver(key string) int {
	return slices.IndexFunc(l, func(p Producers) bool { return !fieldsOf(&p)[key].IsZero() })
}

// Blame turns the key of an error that was found in one entry, "producers.KEY", into "producers.INDEX.KEY" if there are
// several. A shared key is blamed where it was written.
func (l ProducerList) Blame(index int, err error) error {
	key, cause := keyerr.Split(err)
	key, ours := strings.CutPrefix(key, "producers.")
	if !ours || len(l) < 2 {
		return err
	}
	if first, _, _ := strings.Cut(key, "."); slices.Contains(sharedKeys, first) && l.giver(first) >= 0 {
		index = l.giver(first)
	}
	return keyerr.Under(fmt.Sprintf("producers.%d.%s", index, key), cause)
}

// Without returns the list without an entry, and with the shared keys that it gave. The only entry stays.
func (l ProducerList) Without(index int) ProducerList {
	if len(l) < 2 || index >= len(l) {
		return l
	}
	entries, _ := l.share()
	return slices.Delete(entries, index, index+1)
}

// Shared returns a resolved entry from which to read the shared keys.
func (l ProducerList) Shared() Producers { return l[0] }

// Count counts the producers of all resolved entries.
func (l ProducerList) Count() (count int) {
	for _, p := range l {
		count += p.Count
	}
	return count
}

// Rate is that of all resolved entries together.
func (l ProducerList) Rate() (total Rate) {
	for _, p := range l {
		if p.Rate == Unlimited {
			return Unlimited
		}
		total += p.Rate
	}
	return total
}

// Driven says whether any entry uses a driver.
func (l ProducerList) Driven() bool {
	return slices.ContainsFunc(l, func(p Producers) bool { return p.Client.Driven() })
}

// Transactional says whether any entry sends in transactions.
func (l ProducerList) Transactional() bool {
	return slices.ContainsFunc(l, func(p Producers) bool { return p.Transactions != nil })
}
