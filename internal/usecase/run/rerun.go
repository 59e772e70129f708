package run

import (
	"slices"
	"strconv"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
)

// HostFlags returns the flags that choose a host. An external one's address is left to the user.
func HostFlags(h clusters.Host) []string {
	flags := []string{"--cluster", h.Kind}
	if h.Kafka != "" {
		flags = append(flags, "--kafka", h.Kafka)
	}
	if h.Image != "" {
		flags = append(flags, "--image", h.Image)
	}
	return flags
}

// rerunFlags returns the flags that repeat the plan.
func (j *Job) rerunFlags() []string {
	return slices.Insert(j.SetupFlags(), 2, "--seed", strconv.FormatInt(j.Seed, 10))
}

// SetupFlags returns the flags that give the job's cluster, clients and options.
func (j *Job) SetupFlags() []string {
	flags := HostFlags(j.Host)
	if client, err := drivers.Parse(j.Options.Client); err == nil {
		flags = append(flags, "--client", string(client))
	}
	if j.Options.Duration != 0 {
		flags = append(flags, "--duration", j.Options.Duration.String())
	}
	if j.Options.Fixed {
		flags = append(flags, "--fixed")
	}
	return flags
}

// withRerunFlags fills in from a saved plan's flags what the request leaves open. It never takes an
// address: only the user says where their credentials go.
func (r Request) withRerunFlags(flags []string) (Request, error) {
	valueOf := func(flag string) string {
		if i := slices.Index(flags, flag); i >= 0 && i+1 < len(flags) {
			return flags[i+1]
		}
		return ""
	}
	if r.Cluster == "" && len(r.Kafka) == 0 && r.Image == "" {
		r.Cluster = valueOf("--cluster")
		r.Image = valueOf("--image")
		if version := valueOf("--kafka"); version != "" {
			r.Kafka = []string{version}
		}
	}
	if r.Client == "" {
		r.Client = valueOf("--client")
	}
	r.Fixed = slices.Contains(flags, "--fixed")
	var err error
	if duration := valueOf("--duration"); duration != "" {
		r.Duration, err = time.ParseDuration(duration)
	}
	return r, err
}
