// Package application runs the instances of one stage of the user's own program, and crashes, freezes, restarts and
// scales them. It also runs the commands that come before and after.
//
// An instance is a command or a container. Each has ports of its own on the brokers' proxies, so its tap knows whether
// it is reading, and can hold its requests to aim a crash. Package effects reads what it has done.
package application
