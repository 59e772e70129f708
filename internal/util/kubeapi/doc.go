// Package kubeapi uses one namespace of a Kubernetes cluster, as a guest: it runs Jobs that end by themselves when
// their maker is gone, says why a pod does not start, and reaches a container's standard streams.
//
// It has client-go's dynamic client and three groups of the API's types. The typed clientset would compile every group,
// and register them all at each start.
package kubeapi
