package fleet

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// archive is where a warm image keeps its class-data archive: a folder that any user may write.
const archive = "/tmp/ordeal.jsa"

// tuning trades peak speed for a quick start and a small heap, which suits many JVMs on one laptop.
func tuning(of image.Image) []string {
	const simple = "-Dorg.apache.logging.log4j.simplelog."
	flags := []string{
		"-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions", "-XX:+ExitOnOutOfMemoryError",
		"-XX:-BytecodeVerificationRemote", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true",
		// Page faults are dear in a virtual machine.
		"-XX:+UseSerialGC", "-Xms128m", "-Xmx384m", "-Xmn32m", "-Xss512k", "-XX:+UseTransparentHugePages",
		"-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1",
		// The full logger of log4j 2 takes a quarter of a JVM's start, so Kafka 4 gets the plain one of its API.
		// AbstractConfig would print every setting at every start.
		"-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
		simple + "level=INFO", simple + "org.apache.kafka.common.config.AbstractConfig.level=WARN",
	}
	if of.Architecture == "amd64" {
		// Java 17's interpreter touches this many pages of the stack at each call. The default is 20,
		// and on other processors the JVM refuses less.
		flags = append(flags, "-XX:StackShadowPages=10")
	}
	return flags
}

// runFlags are the flags for a run. The JVM ignores an archive that is missing, stale or altered, but
// may crash on one that is cut short; the cluster then starts again from the base image. An archive
// that it maps where it was made needs no rewriting, and its pages are shared between the nodes.
func runFlags(of image.Image) []string {
	return append(tuning(of), "-XX:SharedArchiveFile="+archive, "-Xshare:auto", "-XX:+VerifySharedSpaces", "-XX:ArchiveRelocationMode=0")
}

// flags are those of the node's JVM. One in training lists the classes that it loads, for Warm.
func (n *Node) flags(of image.Image) []string {
	if n.fleet.config.Training {
		return append(tuning(of), fmt.Sprintf("-XX:DumpLoadedClassList=%s/classes/%d", agent.Root, n.id))
	}
	return runFlags(of)
}

// WarmName is the name of the warm image of base.
func WarmName(base image.Image) string {
	return image.WarmName(base, strings.Join(runFlags(base), " "))
}
