package audit

import (
	"fmt"
	"slices"
)

// given returns what each file of a role sets a property to, with the files' labels. It leaves out those that do not.
func (d setup) given(role, name string) (labels, values []string) {
	for _, m := range d.each(role) {
		file := m.files[slices.Index([]string{producer, consumer}, role)]
		if p, found := file.known[name]; found && p.Value != "" {
			labels, values = append(labels, m.label(role)), append(values, p.Value)
		}
	}
	return labels, values
}

// sharing returns the labels of two files of a role that give a property one value, if there are such.
func (d setup) sharing(role, name string) (first, second string, found bool) {
	labels, values := d.given(role, name)
	for i, value := range values {
		if earlier := slices.Index(values, value); earlier < i {
			return labels[earlier], labels[i], true
		}
	}
	return "", "", false
}

// clashes lists the properties that are harmless in each producer's file, and not in all together.
func (d setup) clashes() (all []Setting) {
	labels, serializers := d.given(producer, keySerializer)
	if i := slices.IndexFunc(serializers, func(s string) bool { return s != serializers[0] }); i >= 0 {
		all = append(all, Setting{
			Role: labels[i], Name: keySerializer, impact: orderClaims,
			Why: "the producers have different ones, so one key may get different bytes, and with them partitions",
		})
	}
	if first, second, found := d.sharing(producer, transactionalID); found {
		all = append(all, Setting{
			Role: second, Name: transactionalID, impact: allClaims,
			Why: fmt.Sprintf("%s and %s have the same one, so each would fence the other", first, second),
		})
	}
	return all
}

// groupWarnings tells of consumers that the run keeps apart, and that would be one group.
func (d setup) groupWarnings() []string {
	first, second, found := d.sharing(consumer, "group.id")
	if !found {
		return nil
	}
	return []string{fmt.Sprintf("%s and %s have the same group.id. The run gives each all records; deployed, they "+
		"would split the partitions between them", first, second)}
}
