package framework

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

func isSpring(lines []*line) bool {
	return newTree(lines).below("spring").has("kafka", "cloud.stream", "profiles", "config", "application")
}

// readSpring finds the clients of a Spring application: Boot's own, Cloud Stream's, Streams', and the team's.
func (r *reader) readSpring() {
	r.syntax, r.OnJVM = colonSyntax, true
	r.applySpringProfiles()
	root := newTree(r.lines)
	boot, stream := root.below("spring.kafka"), root.below("spring.cloud.stream")
	if !usesKafkaBinder(stream) {
		stream = nil
	}
	r.readPrefixes(filter(r.lines, func(l *line) bool { return !strings.HasPrefix(uniform(l.key), "spring") }),
		len(boot)+len(stream) == 0)
	if len(boot)+len(stream) == 0 && (len(r.Clients) > 0 || len(r.gaps) == 0) {
		if len(r.Clients) == 0 {
			r.readPlain()
		}
		return
	}
	r.checkBootKeys(boot)
	r.findSpringClients(root, boot, stream)
	boot.below("admin").markRead()
	r.warnOfBootTypos(boot)
	misplaced := filter(r.lines, func(l *line) bool {
		all := words(l.key)
		if len(all) < 3 || all[0] != "spring" || all[1] == "kafka" {
			return slices.Contains(r.Names.Decisive, l.key) && l.key != "retries"
		}
		_, typo := spelling.Typo(all[1], []string{"kafka"})
		return typo || slices.Contains(all, "kafka") && all[1] != "cloud"
	})
	r.account(slices.Concat(boot.lines(), stream.lines(), misplaced))
}

func (r *reader) findSpringClients(root, boot, stream tree) {
	hasPlainKeys := boot.has(Producer, Consumer, "listener", "template")
	switch {
	case stream.has("kafka.streams") && !stream.has("kafka.binder", "kafka.bindings", "kafka.default"):
		r.readStreamsBinder(boot, stream)
	case len(stream) > 0:
		r.noteStreamsBeside(slices.Concat(stream.below("kafka.streams"), boot.below("streams")).lines())
		named := r.readCloudStream(root, stream)
		if r.Role == Consumer && boot.has("listener") || !named && boot.has(r.Role) {
			r.readBoot(boot)
		}
	case boot.has("streams") && !hasPlainKeys:
		r.readBootStreams(boot)
	default:
		r.noteStreamsBeside(boot.below("streams").lines())
		// A team that keeps a role's settings under its own prefix builds that client itself.
		if len(r.Clients) == 0 || boot.has(r.Role, "properties", byRole(r, "template", "listener")) {
			r.readBoot(boot)
		}
	}
}
