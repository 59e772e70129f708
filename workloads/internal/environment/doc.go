// Package environment is what all clients of one workload share: the cluster's addresses, the history, the
// entities, and the means to crash or freeze a client from the inside.
package environment
