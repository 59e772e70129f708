package run

import (
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

const topicPrefix = "ordeal-"

// newTopicName returns a name that is short enough to read, or on a shared cluster, long enough to
// be nobody else's.
func newTopicName(host clusters.Host) string {
	letters := 6
	if host.Shared() {
		letters = 16
	}
	return topicPrefix + strings.ToLower(rand.Text()[:letters])
}

// header describes a job as it runs on this cluster and topic. It is all that the checker learns of the scenario.
func (j *Job) header(cluster *clusters.Cluster, topic string) history.Header {
	h := j.Scenario.Workload.Header(topic)
	h.Scenario = j.Scenario.Name
	h.Claim = j.Scenario.Claim
	h.Seed = j.Seed
	h.Started = time.Now().UTC().Truncate(time.Millisecond)
	h.Rerun = j.rerunFlags()
	h.Faults = j.plan.Describe()
	h.Racks = j.Scenario.Cluster.Layout()
	h.FaultKinds = j.plan.Kinds()

	host := cluster.Host()
	h.Cluster = history.Cluster{
		Kind:       host.Kind,
		Kafka:      host.Kafka,
		Image:      host.Image,
		Driven:     true,
		Replicates: host.Has(clusters.Replication),
		Shared:     host.Shared(),
	}
	placed := cluster.TopicDefaults(j.Scenario.Topic)
	if placed.Compacts(j.Scenario.Cluster) {
		h.Compacted = []string{topic}
	}
	if placed.OnlyCompacts(j.Scenario.Cluster) {
		h.OnlyCompacted = []string{topic}
	}
	h.Settings["broker"] = cluster.Settings()
	h.Settings["topic"] = placed.Config
	h.Settings["topic"]["partitions"] = strconv.Itoa(placed.Partitions)
	h.Settings["topic"]["replicas"] = strconv.Itoa(placed.Replicas)
	return h
}
