package clusters

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/racks"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const brokerRack = "broker.rack"

var rackName = regexp.MustCompile(`^[\w./-]{1,63}$`)

// Layout deals the brokers to the racks in turn, and the controllers likewise. It is empty without racks.
func (s Spec) Layout() racks.Layout {
	var layout racks.Layout
	for i, name := range s.Racks {
		layout = append(layout, racks.Rack{
			Name:        name,
			Brokers:     everyNth(s.brokerIDs(), i, len(s.Racks)),
			Controllers: everyNth(s.controllerIDs(), i, len(s.Racks)),
		})
	}
	return layout
}

func everyNth(nodes []int32, first, n int) (chosen []int32) {
	for i := first; i < len(nodes); i += n {
		chosen = append(chosen, nodes[i])
	}
	return chosen
}

// Rack finds a rack by its name, in any letter case.
func (s Spec) Rack(name string) (racks.Rack, error) {
	for _, rack := range s.Layout() {
		if strings.EqualFold(rack.Name, name) {
			return rack, nil
		}
	}
	if len(s.Racks) == 0 {
		return racks.Rack{}, fmt.Errorf("there is no rack %s; list the racks under cluster.racks", spelling.Quote(name))
	}
	return racks.Rack{}, fmt.Errorf("there is no rack %s; cluster.racks has %s",
		spelling.Quote(name), strings.Join(s.Racks, ", "))
}

// ownSettings returns the settings in which each node differs from the others.
func (s Spec) ownSettings() map[int32]map[string]string {
	settings := map[int32]map[string]string{}
	for _, rack := range s.Layout() {
		for _, id := range rack.Brokers {
			settings[id] = map[string]string{brokerRack: rack.Name}
		}
	}
	return settings
}

func (s Spec) validateRacks() error {
	if len(s.Racks) > s.Brokers {
		return keyerr.Errorf("racks", "%d racks need as many brokers, and the cluster has %d", len(s.Racks), s.Brokers)
	}
	for i, name := range s.Racks {
		key := fmt.Sprint("racks.", i)
		if !rackName.MatchString(name) {
			return keyerr.Errorf(key, "%s is not the name of a rack; use up to 63 letters, digits and . _ - /",
				spelling.Quote(name))
		}
		if slices.ContainsFunc(s.Racks[:i], func(other string) bool { return strings.EqualFold(other, name) }) {
			return keyerr.Errorf(key, "%s is listed twice; list each rack once, and brokers take them in turn", name)
		}
	}
	rack, given := s.Config[brokerRack]
	if given && len(s.Racks) > 0 {
		return keyerr.Errorf("config."+brokerRack, "cluster.racks gives each broker its rack; leave this out")
	}
	if found := placeholder.FindString(rack); found != "" {
		return keyerr.Errorf("config."+brokerRack, "nothing fills %s here, so all brokers would be in one rack; "+
			"list the racks under cluster.racks", found)
	}
	return nil
}
