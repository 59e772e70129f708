package audit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/patch"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// command returns the line that makes this audit again, wherever it is typed. It is made from the request, which
// holds no property's value and no credential.
func (r Request) command(host clusters.Host, seed int64) string {
	count := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	args := []string{"audit"}
	addFiles := func(flag, first string, more []string) {
		for _, file := range slices.DeleteFunc(slices.Concat([]string{first}, more), isEmpty) {
			args = append(args, flag, file)
		}
	}
	addFiles("--producer", r.Producer, r.MoreProducers)
	addFiles("--consumer", r.Consumer, r.MoreConsumers)
	for _, f := range []struct{ name, value string }{
		{"--topic", r.Topic}, {"--profile", r.Profile},
		{"--channel", strings.Join(r.Channels, ",")}, {"--delivery", r.Claim.Delivery}, {"--order", r.Claim.Order},
		{"--client", r.Client}, {"--ignore", strings.Join(r.Ignore, ",")}, {"--commit", r.Commit},
		{"--processing", r.Processing}, {"--on-failure", r.OnFailure}, {"--replicas", count(r.Replicas)},
		{"--min-insync-replicas", count(r.MinISR)},
	} {
		if f.value != "" {
			args = append(args, f.name, f.value)
		}
	}
	for _, f := range []struct {
		name string
		on   bool
	}{
		{"--imitate", r.Imitate}, {"--deduplicate", r.Deduplicate}, {"--keyless", r.Keyless},
		{"--add-partitions", r.AddPartitions},
	} {
		if f.on {
			args = append(args, f.name)
		}
	}
	args = append(args, run.HostFlags(host)...)
	return shell.OrdealIn(patch.Workdir(), append(args, "--seed", strconv.FormatInt(seed, 10))...)
}

// after returns the request for the files once a fix is made. It returns false if a change is in no file, and no flag
// says it either.
func (r Request) after(f *fix) (Request, bool) {
	r.Service = f.models[0].Service
	for _, c := range f.changes {
		flag := map[string]*int{replicas: &r.Replicas, minISR: &r.MinISR}[c.Name]
		switch {
		case c.inFile(), c.Role == "service":
		case flag != nil:
			*flag, _ = strconv.Atoi(c.Value)
		default:
			return r, false
		}
	}
	return r, true
}

// paths returns the file of each role that has one.
func (r Request) paths() map[string]string {
	paths := map[string]string{}
	for _, s := range slices.Concat(r.producerSources(), r.consumerSources(), []source{{label: topic, path: r.Topic}}) {
		if s.path != "" {
			paths[s.label] = s.path
		}
	}
	return paths
}
