package nodeconfig

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// Role is what a node is.
type Role string

// The roles. Those of Kafka are spelt as process.roles wants them.
const (
	Broker     Role = "broker"
	Controller Role = "controller"
	ZooKeeper  Role = "zookeeper"
)

// Node is one node's identity and addresses.
type Node struct {
	ID   int32
	Role Role
	// Host is the name or IP address at which other nodes reach it.
	Host string
	// Advertised is the host and port that a broker gives to clients.
	Advertised string
	// Settings outrank those of the Cluster.
	Settings map[string]string
}

func (n Node) String() string { return fmt.Sprintf("%s %d", n.Role, n.ID) }

// Name is the node's host name, such as "broker-1", and the name of its folder in protocol.Root.
func (n Node) Name() string { return fmt.Sprintf("%s-%d", n.Role, n.ID) }

// DataDir is the node's log folder, relative to protocol.Root.
func (n Node) DataDir() string { return n.Name() + "/data" }

func (n Node) propertiesFile() string { return n.Name() + "/server.properties" }

func (n Node) loggingFile() string { return n.Name() + "/log4j.properties" }

func absolute(path string) string { return protocol.Root + "/" + path }

// Arguments start the node. They follow the JVM's flags and class path.
func (n Node) Arguments() []string {
	main := "kafka.Kafka"
	if n.Role == ZooKeeper {
		main = "org.apache.zookeeper.server.ZooKeeperServerMain"
	}
	return []string{"-Dlog4j.configuration=file:" + absolute(n.loggingFile()), main, absolute(n.propertiesFile())}
}

// Cluster is what all nodes have in common.
type Cluster struct {
	// Controllers are the KRaft controllers, or the one ZooKeeper server.
	Controllers []Node
	// Settings are the brokers' and controllers' properties. The wiring outranks them.
	Settings map[string]string
	// Relay sends the traffic between nodes through their agents.
	Relay bool
}

// log4j1 sets up the logging of Kafka 3; that of Kafka 4 is in the JVM's flags. Every node gets both, so
// that an image of unknown version works. The container runtime adds the time to each line.
const log4j1 = `log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%p %m (%c)%n
log4j.logger.kafka.server.KafkaConfig=WARN
`

// Files returns the files that a node's Arguments name.
func (c Cluster) Files(n Node) protocol.Files {
	return protocol.Files{n.loggingFile(): []byte(log4j1), n.propertiesFile(): Encode(c.Properties(n))}
}

// Properties returns a node's server.properties.
func (c Cluster) Properties(n Node) map[string]string {
	if n.Role == ZooKeeper {
		return map[string]string{
			"dataDir": absolute(n.DataDir()), "clientPort": strconv.Itoa(protocol.PeerPort), "tickTime": "500",
			"maxSessionTimeout": "60000", "maxClientCnxns": "0", "admin.enableServer": "false",
		}
	}
	p := map[string]string{}
	maps.Copy(p, c.Settings)
	maps.Copy(p, n.Settings)
	p["log.dirs"] = absolute(n.DataDir())
	p["listener.security.protocol.map"] = "CLIENT:PLAINTEXT,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT"
	p["listeners"] = fmt.Sprintf("CONTROLLER://:%d", protocol.PeerPort)
	if n.Role == Broker {
		p["listeners"] = fmt.Sprintf("CLIENT://:%d,PEER://:%d", protocol.ClientPort, protocol.PeerPort)
		p["advertised.listeners"] = "CLIENT://" + n.Advertised + ",PEER://" + c.peerAddress(n)
		p["inter.broker.listener.name"] = "PEER"
	}
	if first := c.Controllers[0]; first.Role == ZooKeeper {
		p["broker.id"] = fmt.Sprint(n.ID)
		p["zookeeper.connect"] = c.peerAddress(first)
		return p
	}
	var voters []string
	for _, controller := range c.Controllers {
		voters = append(voters, fmt.Sprintf("%d@%s", controller.ID, c.peerAddress(controller)))
	}
	p["node.id"] = fmt.Sprint(n.ID)
	p["process.roles"] = string(n.Role)
	p["controller.listener.names"] = "CONTROLLER"
	p["controller.quorum.voters"] = strings.Join(voters, ",")
	return p
}

// peerAddress is where other nodes reach n.
func (c Cluster) peerAddress(n Node) string {
	if c.Relay {
		return fmt.Sprintf("%s:%d", n.Host, protocol.RelayPort)
	}
	return fmt.Sprintf("%s:%d", n.Host, protocol.PeerPort)
}
