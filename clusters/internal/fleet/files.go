package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// log4j1 sets up the logging of Kafka 3; that of Kafka 4 is in the JVM's flags. Every node gets both, so
// that an image of unknown version works. Docker adds the time to each line.
const log4j1 = `log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%p %m (%c)%n
log4j.logger.kafka.server.KafkaConfig=WARN
`

// dataDir is the node's log folder, as a path below agent.Root.
func (n *Node) dataDir() string { return n.Name() + "/data" }

// path is where the node's containers see one of its files.
func (n *Node) path(name string) string { return agent.Root + "/" + n.Name() + "/" + name }

func (n *Node) arguments() []string {
	main := "kafka.Kafka"
	if !n.broker && n.fleet.config.ZooKeeper {
		main = "org.apache.zookeeper.server.ZooKeeperServerMain"
	}
	return []string{
		"-Dlog4j.configuration=file:" + n.path("log4j.properties"),
		"-cp", image.Classpath, main, n.path("server.properties"),
	}
}

// files are what the node needs to start. For a KRaft broker they are all that formatting writes.
func (n *Node) files() agent.Files {
	files := agent.Files{
		n.Name() + "/log4j.properties":  []byte(log4j1),
		n.Name() + "/server.properties": properties(n.settings()),
		"classes/" + fmt.Sprint(n.id):   nil, // see flags
	}
	if !n.fleet.config.ZooKeeper {
		files[n.dataDir()+"/meta.properties"] = properties(map[string]string{
			"version": "1", "cluster.id": n.fleet.clusterID, "node.id": fmt.Sprint(n.id), "directory.id": newUUID(),
		})
	}
	return files
}

// peerAddress is where other nodes reach this one.
func (n *Node) peerAddress() string {
	if n.fleet.config.Relay {
		return fmt.Sprintf("%s:%d", n.address, agent.RelayPort)
	}
	return fmt.Sprintf("%s:%d", n.address, agent.PeerPort)
}

func (n *Node) settings() map[string]string {
	config := n.fleet.config
	if !n.broker && config.ZooKeeper {
		return map[string]string{
			"dataDir": n.path("data"), "clientPort": strconv.Itoa(agent.PeerPort), "tickTime": "500",
			"maxSessionTimeout": "60000", "maxClientCnxns": "0", "admin.enableServer": "false",
		}
	}
	s := maps.Clone(config.Settings)
	s["log.dirs"] = n.path("data")
	s["listener.security.protocol.map"] = "CLIENT:PLAINTEXT,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT"
	s["listeners"] = fmt.Sprintf("CONTROLLER://:%d", agent.PeerPort)
	role := "controller"
	if n.broker {
		role = "broker"
		s["listeners"] = fmt.Sprintf("CLIENT://:%d,PEER://:%d", agent.ClientPort, agent.PeerPort)
		s["advertised.listeners"] = "CLIENT://" + config.Advertised[n.id] + ",PEER://" + n.peerAddress()
		s["inter.broker.listener.name"] = "PEER"
	}
	if config.ZooKeeper {
		s["broker.id"] = fmt.Sprint(n.id)
		s["zookeeper.connect"] = n.fleet.nodes[config.Controllers[0]].peerAddress()
		return s
	}
	var voters []string
	for _, id := range config.Controllers {
		voters = append(voters, fmt.Sprintf("%d@%s", id, n.fleet.nodes[id].peerAddress()))
	}
	s["node.id"], s["process.roles"] = fmt.Sprint(n.id), role
	s["controller.listener.names"] = "CONTROLLER"
	s["controller.quorum.voters"] = strings.Join(voters, ",")
	return s
}

// properties writes a Java properties file. A value cannot start another line or setting.
func properties(settings map[string]string) []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = append(text, name+"="...)
		for _, unit := range utf16.Encode([]rune(settings[name])) {
			if unit < ' ' || unit > '~' || unit == '\\' {
				text = fmt.Appendf(text, `\u%04x`, unit)
			} else {
				text = append(text, byte(unit))
			}
		}
		text = append(text, '\n')
	}
	return text
}
