package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history/internal/input"
)

// Role says what a scope's settings configure.
type Role string

// The roles.
const (
	RoleBroker   Role = "broker"
	RoleTopic    Role = "topic"
	RoleProducer Role = "producer"
	// RoleConsumer is one consumer group.
	RoleConsumer Role = "consumer"
	// RoleApplication is the user's own program.
	RoleApplication Role = "application"
	// RoleOther is for settings that are only shown.
	RoleOther Role = "other"
)

// Scope describes one entry of Header.Settings.
type Scope struct {
	Role Role `json:"role"`
	// Program is the client library or the user's command. It is empty for Ordeal's built-in client.
	Program string `json:"program,omitempty"`
	// Clients names the producers that have these settings, where producers differ. The name of one that replaces
	// another adds a dot and a number.
	Clients []string `json:"clients,omitempty"`
}

// RoleOf returns the role of a scope of Settings.
func (h Header) RoleOf(scope string) Role {
	if described, ok := h.Scopes[scope]; ok {
		return described.Role
	}
	return Role(scope)
}

// ScopesOf returns the scopes of Settings that have a role, sorted.
func (h Header) ScopesOf(role Role) []string {
	scopes := slices.Sorted(maps.Keys(h.Settings))
	return slices.DeleteFunc(scopes, func(scope string) bool { return h.RoleOf(scope) != role })
}

// Setting returns a setting from the first scope of a role that has it, or "".
func (h Header) Setting(role Role, name string) string {
	for _, scope := range h.ScopesOf(role) {
		if value := h.Settings[scope][name]; value != "" {
			return value
		}
	}
	return ""
}

// ProducerEntries returns the scopes that each describe some of the producers, sorted. It returns none if all
// producers have the same settings.
func (h Header) ProducerEntries() []string {
	return slices.DeleteFunc(h.ScopesOf(RoleProducer), func(scope string) bool {
		return len(h.Scopes[scope].Clients) == 0
	})
}

// ProducerEntry returns the one of ProducerEntries that describes a producer, or "".
func (h Header) ProducerEntry(client string) string {
	names := func(listed string) bool { return client == listed || strings.HasPrefix(client, listed+".") }
	for _, scope := range h.ProducerEntries() {
		if slices.ContainsFunc(h.Scopes[scope].Clients, names) {
			return scope
		}
	}
	return ""
}

// ProducerSetting returns a setting of one producer, or "".
func (h Header) ProducerSetting(client, name string) string {
	if scope := h.ProducerEntry(client); scope != "" {
		return h.Settings[scope][name]
	}
	return h.Setting(RoleProducer, name)
}

// checkScopes refuses settings that belong to no role. To ignore them could hide a risk.
func (h Header) checkScopes() error {
	roles := []Role{RoleBroker, RoleTopic, RoleProducer, RoleConsumer, RoleApplication, RoleOther}
	for _, scope := range slices.Sorted(maps.Keys(h.Settings)) {
		if !slices.Contains(roles, h.RoleOf(scope)) {
			return fmt.Errorf(`the settings of %q have no known role; under "scopes", give them one of %q`,
				input.Clip([]byte(scope)), roles)
		}
	}
	return nil
}
