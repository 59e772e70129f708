// Package kfakeconn corrects the responses in which kfake differs from Kafka in a way that breaks a client. kfake can
// be told to answer in a broker's place, but not to change an answer of its own, so this is done on its connections.
package kfakeconn
