package scenarios

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
	"github.com/ordeal-harness/ordeal/scenarios/internal/bind"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

// Parse reads a scenario from data. file gives the default name and opens the text of errors; it
// is not read. A file must be valid as written, and with its fix, whatever the Options.
func Parse(file string, data []byte, o Options) (*Scenario, error) {
	return parseWith(nil, file, data, o)
}

// parseWith is Parse for a file whose variables may stand for secrets that are known already.
func parseWith(secrets secret.Values, file string, data []byte, o Options) (*Scenario, error) {
	if o.Duration != 0 && (o.Duration < minDuration || o.Duration > maxDuration) {
		return nil, fmt.Errorf("a duration of %v is out of range; give from %v to %.0fh",
			o.Duration, minDuration, maxDuration.Hours())
	}
	var s *Scenario
	root, err := tree.Read(data)
	if err == nil {
		secrets, data, err = hideSecrets(root, data, secrets)
	}
	if err == nil {
		s, err = parse(root, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", file, err)
	}
	s.Name = cmp.Or(s.Name, nameOfFile(file))
	s.Summary = tree.Comment(usertext.Decode(data))
	s.Source = bytes.Clone(data)
	s.Secrets = secrets
	return s, nil
}

// parse fails with a *tree.Error, as do all the functions that it calls.
func parse(root *tree.Node, o Options) (*Scenario, error) {
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	t := fileShape()
	s, err := build(t, root)
	if err != nil {
		return nil, err
	}
	if fix := root.Get("fix"); !fix.Empty() {
		fixed, merged, err := buildFixed(t, root, fix)
		if err != nil {
			return nil, err
		}
		if o.Fixed {
			s = fixed
			root = merged
		}
		s.HasFix = true
	} else if o.Fixed {
		return nil, tree.Errorf(root.Locate("fix"), "this scenario has no fix; run it without --fixed, "+
			"or put the settings that should make it pass under `fix:`")
	}
	if o.Duration != 0 && o.Duration != s.Duration {
		s.rescale(o.Duration)
		if err := s.validate(root); err != nil {
			return nil, withCause(err, fmt.Sprintf("with a duration of %v", o.Duration))
		}
	}
	return s, nil
}

// checkVersion comes first, so that a newer file is not blamed for its new keys.
func checkVersion(root *tree.Node) error {
	if n := root.Get("version"); n != nil {
		if v, err := strconv.Atoi(n.Text); err == nil && v > formatVersion {
			return tree.Errorf(n.Line, "version: this file is of version %d, and this Ordeal reads up to %d; "+
				"upgrade Ordeal", v, formatVersion)
		}
	}
	return nil
}

func build(t *shape.Type, root *tree.Node) (*Scenario, error) {
	var f file
	if err := bind.Into(&f, t, root); err != nil {
		return nil, err
	}
	if f.Version != formatVersion {
		return nil, tree.Errorf(root.Locate("version"), "version: write it as %d", formatVersion)
	}
	s := &Scenario{
		Name: f.Name, Claim: f.Claim.recorded(), Duration: f.Duration, Cluster: f.Cluster, Topic: f.Topic,
		Workload: f.Workload, Faults: f.Faults, Suites: f.Suites, Expect: Expect(f.Expect),
	}
	if s.Expect.Verdict == "" {
		s.Expect.Verdict = checker.Pass
		if len(s.Expect.Anomalies) > 0 {
			s.Expect.Verdict = checker.Violation
		}
	}
	settings := []map[string]string{s.Cluster.Config, s.Topic.Config}
	for _, fault := range s.Faults {
		settings = append(settings, fault.BrokerConfig())
	}
	for _, properties := range settings {
		for name, value := range properties {
			properties[name] = kafkaSpelling(value)
		}
	}
	s.Cluster.Kafka = strings.TrimSpace(s.Cluster.Kafka)
	return s, s.validate(root)
}

// buildFixed returns the scenario under its fix, and the tree that it was made from.
func buildFixed(t *shape.Type, root, fix *tree.Node) (*Scenario, *tree.Node, error) {
	if fix.Kind != tree.Mapping {
		return nil, nil, tree.Errorf(fix.Line, "fix: expected a mapping of the settings to change, "+
			"such as `fix: {producers: {config: {acks: all}}}`")
	}
	keys := fixable(t)
	for _, p := range fix.Pairs {
		_, known := spelling.Find(p.Key, t.Keys())
		if _, ok := spelling.Find(p.Key, keys); known && !ok {
			return nil, nil, tree.Errorf(p.Line, "fix: cannot change %s; it takes %s",
				spelling.Quote(p.Key), strings.Join(keys, ", "))
		}
	}
	merged, err := tree.Overlay(root, fix)
	if err != nil {
		return nil, nil, withCause(err, "with the fix")
	}
	s, err := build(t, merged)
	if err != nil {
		return nil, nil, withCause(err, "with the fix")
	}
	s.Expect = Expect{Verdict: checker.Pass}
	return s, merged, nil
}

// withCause adds to a mistake what brought it about, where the line alone looks right.
func withCause(err error, cause string) error {
	if e, ok := errors.AsType[*tree.Error](err); ok {
		return tree.Errorf(e.Line, "%s, %s", cause, e.Text)
	}
	return err
}

// kafkaSpelling gives the words of a property's value the letter case that a broker insists on.
func kafkaSpelling(value string) string {
	words := []string{
		"true", "false", "delete", "compact", "uncompressed", "producer", "gzip", "snappy", "lz4", "zstd",
		"CreateTime", "LogAppendTime", "classic", "consumer", "share", "streams",
	}
	parts := strings.Split(value, ",")
	for i, part := range parts {
		word, ok := spelling.Find(strings.TrimSpace(part), words)
		if !ok {
			return strings.TrimSpace(value)
		}
		parts[i] = word
	}
	return strings.Join(parts, ",")
}
