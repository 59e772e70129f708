package springprobe

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A key has its usual values, and after a | those with which Spring or a client may not start.
var (
	typedKeys = map[string]string{
		"producer.acks":                  "all -1 0 1 |  ALL",
		"producer.retries":               "0 3 2147483647 0x10 1_000 010 | many 2147483648",
		"producer.batch-size":            "16384 16KB 1MB | 16kb 1.5KB",
		"producer.buffer-memory":         "33554432 32MB | lots",
		"producer.compression-type":      "none gzip lz4",
		"producer.transaction-id-prefix": "tx- orders- false",
		"producer.key-serializer":        "org.apache.kafka.common.serialization.VoidSerializer",
		"consumer.enable-auto-commit":    "true false TRUE on off yes no 1 0 |  maybe",
		"consumer.auto-offset-reset":     "earliest latest none EARLIEST",
		"consumer.auto-commit-interval":  "100 1s 500ms 1S PT2S | soon 1.5s",
		"consumer.heartbeat-interval":    "3000 3s 1m | 3sec",
		"consumer.max-poll-interval":     "5m PT1H30M 300000",
		"consumer.max-poll-records":      "1 500 | ten",
		"consumer.fetch-min-size":        "1 1KB",
		"consumer.fetch-max-wait":        "500 1s",
		"consumer.group-id":              "orders",
		"consumer.isolation-level":       "read_committed READ-COMMITTED readCommitted read_uncommitted |  on",
		"listener.ack-mode":              "batch RECORD time count-time MANUAL manual_immediate |  auto",
		"listener.type":                  "single BATCH | many",
		"listener.ack-count":             "1 10 | 0",
		"listener.ack-time":              "5s 100 | 0",
		"listener.async-acks":            "true false | later",
		"listener.concurrency":           "1 3 | 0",
		"listener.poll-timeout":          "3000 3s | 3x",
		// Boot passes over these.
		"producer.enable-idempotence": "true false",
		"producer.ack":                "0",
		"consumer.ack-mode":           "manual",
		"consumer.key-serializer":     "a.B",
		"consumer.isolation":          "read_committed",
		"listener.enable-auto-commit": "true",
		"acks":                        "0",
	}
	clientKeys = map[string]string{
		"acks":                                  "all 0 1",
		"enable.idempotence":                    "true false off yes TRUE",
		"retries":                               "0 5",
		"max.in.flight.requests.per.connection": "1 5 6",
		"transactional.id":                      "t-1",
		"linger.ms":                             "0 5",
		"partitioner.class":                     "a.B",
		"enable.auto.commit":                    "true false no True",
		"auto.offset.reset":                     "earliest latest",
		"isolation.level":                       "read_committed read_uncommitted",
		"max.poll.records":                      "10",
		"partition.assignment.strategy":         "org.apache.kafka.clients.consumer.StickyAssignor",
		// No client knows these.
		"enable-idempotence": "false",
		"enable_auto_commit": "true",
	}
	profileConditions = []string{"prod", "eu", "prod,eu", "!prod", "prod & eu", "(prod | eu) & !a", "default", "live"}
)

// deployment is a folder's files, and how the application is started.
type deployment struct {
	Dir         string            `json:"dir"`
	Profile     string            `json:"profile"`
	Environment map[string]string `json:"environment"`
	// Variables are those of a file of variables, which is then the only one.
	Variables map[string]string `json:"variables"`
	files     map[string]string
	main      string
}

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) value(values string) string {
	usual, odd, hasOdd := strings.Cut(values, " | ")
	if hasOdd && g.oneIn(10) {
		return g.pick(strings.Split(odd, " ")...)
	}
	return g.pick(strings.Fields(usual)...)
}

// settings returns some keys, each once, in any spelling that the syntax has.
func (g generator) settings(variables bool) (keys [][2]string) {
	seen := map[string]bool{}
	for range 1 + g.IntN(9) {
		key := g.pick(slices.Sorted(maps.Keys(typedKeys))...)
		value, spelled := g.value(typedKeys[key]), g.respell(key)
		if g.oneIn(2) {
			name := g.pick(slices.Sorted(maps.Keys(clientKeys))...)
			section := g.pick("", "producer.", "consumer.") + "properties"
			key, value = section+"."+name, g.value(clientKeys[name])
			spelled = g.pick(key, key, section+"["+name+"]")
		}
		if variables {
			spelled = strings.ToUpper("spring.kafka." + key)
			spelled = strings.NewReplacer(".", "_", "-", g.pick("_", "")).Replace(spelled)
		} else {
			spelled = "spring.kafka." + spelled
		}
		if same := strings.NewReplacer(".", "", "-", "", "_", "").Replace(key); !seen[same] {
			seen[same] = true
			keys = append(keys, [2]string{spelled, value})
		}
	}
	return keys
}

func (g generator) respell(key string) string {
	switch g.IntN(8) {
	case 0:
		return strings.ReplaceAll(key, "-", "_")
	case 1:
		return strings.ReplaceAll(key, "-", ".") // Boot does not bind this.
	case 2:
		return strings.ToUpper(key)
	case 3:
		parts := strings.Split(key, "-")
		for i := 1; i < len(parts); i++ {
			parts[i] = strings.ToUpper(parts[i][:1]) + parts[i][1:]
		}
		return strings.Join(parts, "")
	}
	return key
}

// withPlaceholders moves some values into defaults, the environment or other keys.
func (g generator) withPlaceholders(keys [][2]string, d *deployment) [][2]string {
	for i, key := range keys {
		name := fmt.Sprintf("V%d", g.Uint32())
		switch g.IntN(20) {
		case 0:
			keys[i][1] = "${" + name + ":" + key[1] + "}"
		case 1:
			d.Environment["APP_"+name] = key[1]
			keys[i][1] = "${" + g.pick("APP_"+name, "app."+strings.ToLower(name)) + ":7}"
		case 2:
			keys[i][1] = "${UNSET:${app." + strings.ToLower(name) + "}}"
			keys = append(keys, [2]string{"app." + strings.ToLower(name), key[1]})
		}
	}
	return keys
}

func (g generator) deployment() *deployment {
	d := &deployment{Environment: map[string]string{}, Variables: map[string]string{}, files: map[string]string{}}
	if g.oneIn(8) {
		d.main = "deployed.env"
		for _, key := range append(g.settings(true), [2]string{"SPRING_KAFKA_CLIENT_ID", "a"}) {
			d.Variables[key[0]] = key[1]
			d.files[d.main] += g.pick("", "export ") + key[0] + "=" + fmt.Sprintf(g.pick("%s", "%q"), key[1]) + "\n"
		}
		return d
	}
	d.main = "application" + g.pick(".yml", ".properties")
	first := append(g.settings(false), [2]string{"spring.kafka.client-id", "a"}, [2]string{"feign.retries", "0"})
	for _, key := range [][2]string{
		{"spring.profiles.active", g.pick("prod", "eu,prod", "live", "${PROFILE:eu}")},
		{"spring.profiles.include", "eu"}, {"spring.profiles.group.live", "prod,eu"}, {"spring.profiles.default", "eu"},
	} {
		if g.oneIn(6) {
			first = append(first, key)
		}
	}
	if g.oneIn(8) {
		first = append(first, [2]string{"spring.config.import", "optional:kafka.yml"})
		d.files["kafka.yml"] = g.file(".yml", d, g.settings(false))
	}
	documents := [][][2]string{first}
	for g.oneIn(3) {
		document := g.settings(false)
		if !g.oneIn(4) {
			document = append(document, [2]string{"spring.config.activate.on-profile", g.pick(profileConditions...)})
		}
		documents = append(documents, document)
	}
	d.files[d.main] = g.file(d.main, d, documents...)
	for _, name := range []string{"application-prod.yml", "application-eu.properties", "application.properties"} {
		if name != d.main && g.oneIn(6) {
			d.files[name] = g.file(name, d, g.settings(false))
		}
	}
	d.Profile = g.pick("", "", "prod", "eu", "prod,eu", "eu,prod", "live")
	return d
}

func (g generator) file(name string, d *deployment, documents ...[][2]string) string {
	var texts []string
	for _, keys := range documents {
		keys = g.withPlaceholders(keys, d)
		if strings.HasSuffix(name, ".yml") {
			texts = append(texts, g.yaml(keys, ""))
			continue
		}
		var text strings.Builder
		for _, key := range keys {
			text.WriteString(key[0] + g.pick("=", " = ", ": ") + key[1] + "\n")
		}
		texts = append(texts, text.String())
	}
	if strings.HasSuffix(name, ".yml") {
		return strings.Join(texts, "---\n")
	}
	return strings.Join(texts, "#---\n")
}

// yaml nests some keys, and leaves the dots in others.
func (g generator) yaml(keys [][2]string, indent string) string {
	var text strings.Builder
	var order []string
	nested := map[string][][2]string{}
	for _, key := range keys {
		first, rest, found := strings.Cut(key[0], ".")
		if found && !strings.Contains(first, "[") && !g.oneIn(6) {
			if nested[first] == nil {
				order = append(order, first)
			}
			nested[first] = append(nested[first], [2]string{rest, key[1]})
			continue
		}
		format := g.pick("%s", "%s", "%s", "%s # a comment", "%q", "'%s'")
		if strings.ContainsAny(key[1], "!&(") {
			format = "%q"
		} else if strings.Contains(key[1], "Assignor") && g.oneIn(2) {
			format = "[%s]"
		}
		fmt.Fprintf(&text, "%s%s: "+format+"\n", indent, key[0], key[1])
	}
	for _, first := range order {
		text.WriteString(indent + first + ":\n" + g.yaml(nested[first], indent+"  "))
	}
	return text.String()
}
