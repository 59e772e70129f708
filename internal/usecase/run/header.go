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
	groups, settings := j.Scenario.Workload.Describe(topic)
	placed := cluster.Fit(j.Scenario.Topic)
	settings["broker"] = cluster.Settings()
	settings["topic"] = placed.Config
	settings["topic"]["partitions"] = strconv.Itoa(placed.Partitions)
	settings["topic"]["replicas"] = strconv.Itoa(placed.Replicas)
	host := cluster.Host()
	return history.Header{
		Scenario: j.Scenario.Name,
		Seed:     j.Seed,
		Started:  time.Now().UTC().Truncate(time.Millisecond),
		Claim:    j.Scenario.Claim,
		Rerun:    j.rerunFlags(),
		Cluster:  history.Cluster{Kind: host.Kind, Kafka: host.Kafka, Image: host.Image},
		Groups:   groups,
		Faults:   j.plan.Describe(),
		Settings: settings,
	}
}
