// Package wire is the proxy between clients and one broker. It follows Kafka's framing and pairs
// each response with its request, so that a rule can single out one type of request. Clients speak plain
// text to it. It leaves alone whatever no rule names, but for the addresses of a Remote broker.
package wire
