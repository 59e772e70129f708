package drivers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseNamesALibraryAtAVersion(t *testing.T) {
	for text, want := range map[string]Client{
		"built-in":        BuiltIn,
		"franz-go":        BuiltIn,
		"franz-go@1.21.3": "franz-go@v1.21.3",
		" Kafka-Clients ": "java@4.3.1",
		"java@v3.9.1":     "java@3.9.1",
		"confluent-kafka": "librdkafka@2.16.2",
		"sarama":          "sarama@v1.62.0",
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gives %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestParseRefusesBadClients(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "plain", "", 0o644)
	for text, want := range map[string]string{
		"":               "not a client",
		"saramma":        `did you mean "sarama"`,
		"java@latest":    "all three numbers",
		"java@../../x":   "not a version",
		"built-in@1.0.0": "franz-go@VERSION",
		"./my-driver":    "write exec:PATH",
		"exec:":          "needs the path",
		"exec:./none":    "does not exist",
		"exec:sh":        "does not exist",
		"exec:.":         "not a file",
		"exec:plain":     "not executable",
		"exec:a\nb":      "cannot be shown",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestAManifestFollowsTheVersion(t *testing.T) {
	for client, want := range map[Client]struct {
		acks            string
		sticky, refuses bool
	}{
		"java":       {"all", true, true},
		"java@4.0.0": {"all", true, true},
		"java@3.3.0": {"all", true, false},
		"java@3.2.3": {"all", false, false},
		"java@2.8.2": {"1", false, false},
	} {
		m := client.Manifest()
		sticky := slices.Contains(m.Producer.Partitioners, "sticky")
		refuses := m.Validation.RefusesInFlightConflict
		if m.Defaults.Acks != want.acks || sticky != want.sticky || refuses != want.refuses {
			t.Errorf("%s has %+v with %+v", client, m, m.Defaults)
		}
	}
	old := builder{client: "sarama@v1.38.1", manifest: Client("sarama@v1.38.1").Manifest()}
	if source := string(old.sourceFiles()["main.go"]); !strings.Contains(source, "github.com/Shopify/sarama") {
		t.Errorf("an old sarama is not imported by its old path:\n%s", source)
	}
}

func TestTwoReleasesOfJavaAreNotIdempotentByDefault(t *testing.T) {
	for version, want := range map[string]bool{
		"2.8.2": false, "3.0.0": false, "3.0.1": true, "3.1.0": false, "3.1.1": true, "3.2.0": true,
	} {
		if got := Client("java@" + version).Manifest().Defaults.Idempotent; got != want {
			t.Errorf("%s: %t, want %t", version, got, want)
		}
	}
}

func TestAnUnlistedLibraryHasUnknownDefaults(t *testing.T) {
	if m := Client("unlisted@2.2.4").Manifest(); m.Defaults != nil || m.Consumer.AutoCommit != "" {
		t.Errorf("%+v", m)
	}
}

func TestAnExecPathIsKeptAsItIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "My Driver@1.0.0"
	write(t, name, "", 0o755)
	write(t, name+ManifestSuffix, "producer: {lacks: [transactional.id]}", 0o644)
	path, _ := filepath.Abs(name)
	client, err := Parse("EXEC:./" + name)
	if err != nil || client.Path() != path || client.Version() != "" || !client.Driven() {
		t.Fatalf("%q (%v)", client, err)
	}
	if supported := client.Manifest().Consumer.Supports; supported != nil {
		t.Errorf("a manifest that lists no optional command has %v", supported)
	}
	t.Chdir(t.TempDir())
	command, err := Provide(t.Context(), client, nil)
	if err != nil || !slices.Equal(command, []string{path}) || !client.Manifest().Producer.Lacks(Transactions) {
		t.Errorf("from another folder: %q (%v), %+v", command, err, client.Manifest())
	}
}

func TestABadExecManifestIsRefused(t *testing.T) {
	driver := filepath.Join(t.TempDir(), "driver")
	write(t, driver, "", 0o755)
	for text, want := range map[string]string{
		"start: [sh]":                                                          "field start not found",
		"build: {commands: [[sh]]}":                                            "field build not found",
		"defaults: {acks: all}":                                                "give all of the defaults",
		"producer: {lacks: [acks]}":                                            "producer.lacks",
		"producer: {partitioners: []}":                                         "cannot be empty",
		"producer: {partitioners: [murmur]}":                                   `did you mean "murmur2"`,
		"consumer: {auto-commit: never}":                                       "consumer.auto-commit",
		"producer: {limits: [{property: retries}]}":                            "give min, max or both",
		"producer: {limits: [{property: acks, max: 1}]}":                       "producer.limits.0.property",
		"consumer: {limits: [{property: max.poll.records, max: 0}]}":           "above 0",
		"producer: {limits: [{property: retries, max: 1, when: acks}]}":        "limits.0.when",
		"consumer: {supports: [rewind]}":                                       "consumer.supports",
		"consumer: {supports: [transactional-commit]}":                         "needs output",
		"{consumer: {supports: [output]}, producer: {partitioners: [sticky]}}": "hashes the key",
		"codecs: [gzip]":                                                       "must list none",
		"[":                                                                    "yaml",
		strings.Repeat("#", 100_000):                                           "at most",
	} {
		write(t, driver+ManifestSuffix, text, 0o644)
		if _, err := Parse("exec:" + driver); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}
