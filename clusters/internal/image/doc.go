// Package image provides the images that a Docker cluster runs: Kafka's (present, pulled or built),
// the node agent's, and the cache that makes Kafka start quickly.
package image
