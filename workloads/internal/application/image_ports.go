package application

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// portsIn returns the ports of this machine's loopback that an image may need, as a command would: the brokers', the
// receiver's, a database's. They are all that listen, where the system lists them, and otherwise those that its
// settings name. A port on which nothing listens is left to the image, which may want to listen there itself.
func portsIn(settings []string) []int {
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return slices.DeleteFunc(namedPorts(settings), func(port int) bool { return !accepts(port) })
	}
	table6, _ := os.ReadFile("/proc/net/tcp6") // a kernel may lack IPv6
	return listeningPorts(string(table) + string(table6))
}

// listeningPorts reads the kernel's socket tables, for listeners that 127.0.0.1 leads to.
func listeningPorts(tables string) []int {
	// An address is in hexadecimal, little-endian: any, 127.0.0.1, or one of those in IPv6. The state 0A is LISTEN.
	listener := regexp.MustCompile(`(?m)^ *\d+: (?:0+|(?:0+FFFF0000)?0100007F):([0-9A-F]{4}) \S+ 0A `)
	return portsMatched(listener, tables, 16)
}

func namedPorts(settings []string) []int {
	address := regexp.MustCompile(`\b(?:localhost|127\.0\.0\.1):(\d+)`)
	return portsMatched(address, strings.Join(settings, " "), 10)
}

func portsMatched(pattern *regexp.Regexp, text string, base int) (ports []int) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		if port, err := strconv.ParseUint(match[1], base, 16); err == nil && port > 0 {
			ports = append(ports, int(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func accepts(port int) bool {
	conn, err := net.DialTimeout("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)), time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
