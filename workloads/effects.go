package workloads

import "github.com/ordeal-harness/ordeal/workloads/internal/effects"

// EffectSources lists the keys of an entry of `application.effects` that name a source with a text.
func EffectSources() []string { return effects.SourceKeys() }
