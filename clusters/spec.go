package clusters

// Spec describes a cluster: the `cluster` section of a scenario.
type Spec struct {
	Brokers     int               `yaml:"brokers" default:"3" min:"1" max:"7" doc:"How many brokers there are. Their node ids count from 1."`
	Controllers int               `yaml:"controllers" default:"1" min:"1" max:"3" doc:"How many KRaft controllers or ZooKeeper servers there are: 1 or 3. Their node ids count from 101."`
	Kafka       string            `yaml:"kafka" doc:"The Kafka version, if the scenario is about one. It outranks --kafka."`
	Metadata    string            `yaml:"metadata" enum:"kraft,zookeeper" doc:"Where the cluster keeps its metadata. The default is zookeeper on Kafka 3 and kraft from Kafka 4."`
	Config      map[string]string `yaml:"config" doc:"Broker settings, by Kafka's property names."`
	Features    map[string]string `yaml:"features" doc:"Feature levels to format the cluster with, such as transaction.version: 0."`
}

// Topic describes the topics of a run: the `topic` section of a scenario.
type Topic struct {
	Partitions int               `yaml:"partitions" default:"3" min:"1" max:"1000" doc:"How many partitions the topic starts with."`
	Replicas   int               `yaml:"replicas" min:"1" max:"7" doc:"The replication factor. The default is 3, or the number of brokers if that is less."`
	Config     map[string]string `yaml:"config" doc:"Topic settings, by Kafka's property names. min.insync.replicas is 2 where there are 3 replicas or more, unless it is set."`
}
