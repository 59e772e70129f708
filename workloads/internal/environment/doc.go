// Package environment is what all clients of one workload share: the cluster's addresses, the history, the counters
// and the entities, and the layout of their records as events.
//
// It also has Lifetime, the means to crash or freeze a client that runs inside this process.
package environment
