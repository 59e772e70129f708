package clusters

// firstController is the lowest node id of a controller or ZooKeeper server.
const firstController = 101

// Spec describes a cluster: the `cluster` section of a scenario.
type Spec struct {
	Brokers int `yaml:"brokers" default:"3" min:"1" max:"7"`
	// Controllers counts the KRaft controllers or ZooKeeper servers.
	Controllers int `yaml:"controllers" default:"1" min:"1" max:"3"`
	// Racks names the zones that the nodes are spread over. See [Spec.Layout].
	Racks []string `yaml:"racks"`
	// Kafka is the version, if the scenario is about one. It outranks the Host's.
	Kafka string `yaml:"kafka"`
	// Metadata is where the cluster keeps its metadata. Empty is zookeeper on Kafka 3, and kraft from Kafka 4.
	Metadata string `yaml:"metadata" enum:"kraft,zookeeper"`
	// Config holds broker settings, by Kafka's property names.
	Config map[string]string `yaml:"config"`
	// Features holds the feature levels to format the cluster with.
	Features map[string]string `yaml:"features"`
}

func (s Spec) brokerIDs() []int32 { return ids(1, s.Brokers) }

func (s Spec) controllerIDs() []int32 { return ids(firstController, s.Controllers) }

func ids(first int32, count int) []int32 {
	nodes := make([]int32, count)
	for i := range nodes {
		nodes[i] = first + int32(i)
	}
	return nodes
}

// Topic describes the topics of a run: the `topic` section of a scenario. [Topic.On] fills in its defaults.
type Topic struct {
	Partitions int `yaml:"partitions" default:"3" min:"1" max:"1000"`
	Replicas   int `yaml:"replicas" min:"1" max:"7"`
	// Config holds topic settings, by Kafka's property names.
	Config map[string]string `yaml:"config"`
}
