// Package receiver stands in for an HTTP API that the user's service calls.
//
// It listens on loopback, where the brokers' proxies do. A call takes effect when all of it has arrived, whatever
// becomes of the answer: that is what makes a retry dangerous.
package receiver
