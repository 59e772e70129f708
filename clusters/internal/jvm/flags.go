package jvm

// ArchivePath is where an image keeps its class-data archive: in a folder that any user may write.
const ArchivePath = "/tmp/ordeal.jsa"

// ClassPath is where the official image keeps Kafka's jars. Every image must do the same.
const ClassPath = "/opt/kafka/libs/*"

func tuning(architecture string) []string {
	const simple = "-Dorg.apache.logging.log4j.simplelog."
	flags := []string{
		"-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions", "-XX:+ExitOnOutOfMemoryError",
		"-XX:-BytecodeVerificationRemote", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true",
		// Page faults are slow in a virtual machine.
		"-XX:+UseSerialGC", "-Xms128m", "-Xmx384m", "-Xmn32m", "-Xss512k", "-XX:+UseTransparentHugePages",
		"-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1",
		// The full logger of log4j 2 takes a quarter of a JVM's start, so Kafka 4 gets the plain one of its API.
		// AbstractConfig would print every setting at every start.
		"-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
		simple + "level=INFO", simple + "org.apache.kafka.common.config.AbstractConfig.level=WARN",
	}
	if architecture == "amd64" {
		// Java 17's interpreter touches this many pages of the stack at each call. The default is 20,
		// and on other processors the JVM refuses less.
		flags = append(flags, "-XX:StackShadowPages=10")
	}
	return flags
}

// Flags are those of a node's JVM, on an architecture that is named as GOARCH does.
//
// The JVM ignores an archive that is missing, stale or altered, but may crash on one that is cut short.
// An archive that it maps where it was made needs no rewriting, and its pages are shared between the nodes.
func Flags(architecture string) []string {
	return append(tuning(architecture), "-XX:SharedArchiveFile="+ArchivePath,
		"-Xshare:auto", "-XX:+VerifySharedSpaces", "-XX:ArchiveRelocationMode=0")
}

// TrainingFlags replace Flags for a JVM that lists the classes that it loads, in the file classList.
func TrainingFlags(architecture, classList string) []string {
	return append(tuning(architecture), "-XX:DumpLoadedClassList="+classList)
}

// ArchiveArguments make java write the classes that classList names to ArchivePath, and exit.
func ArchiveArguments(architecture, classList string) []string {
	return append(tuning(architecture), "-Xshare:dump", "-Xlog:disable",
		"-XX:SharedClassListFile="+classList, "-XX:SharedArchiveFile="+ArchivePath, "-cp", ClassPath)
}
