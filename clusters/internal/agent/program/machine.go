package main

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
)

// ownAddress returns the container's IPv4 address, with the length of its subnet. The daemon knows it too, but
// some tell it only a while after the start.
func ownAddress() (netip.Prefix, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return netip.Prefix{}, err
	}
	for _, address := range addresses {
		prefix, err := netip.ParsePrefix(address.String())
		if err == nil && prefix.Addr().Is4() && !prefix.Addr().IsLoopback() {
			return prefix, nil
		}
	}
	return netip.Prefix{}, errors.New("the container has no IPv4 address")
}

// availableMemory returns the bytes that the kernel could give to new processes.
func availableMemory() (int64, error) {
	meminfo, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`MemAvailable:\s+(\d+) kB`).FindSubmatch(meminfo)
	if match == nil {
		return 0, errors.New("/proc/meminfo has no MemAvailable")
	}
	kilobytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	return kilobytes << 10, err
}
