package main

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/kubernetes"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// repositoryVariable gives the default of --kafka-repository.
const repositoryVariable = "ORDEAL_KAFKA_REPOSITORY"

// kubernetesFlags say where pods run.
type kubernetesFlags struct {
	target kubernetes.Target
	// namespace is kept, since a hunt chooses its cluster once for each client.
	namespace clusters.Namespace
}

func (k *kubernetesFlags) add(c *cobra.Command) {
	flags, t := c.Flags(), &k.target
	flags.StringVar(&t.Context, "context", "", "the kubeconfig's context for the pods (default the current one)")
	flags.StringVar(&t.Namespace, "namespace", "", "the namespace for the pods (default the context's, or this pod's)")
	flags.StringVar(&t.Repository, "kafka-repository", "", "where pods get Kafka's images, whose tags are versions "+
		"(default $"+repositoryVariable+", or "+kubernetes.DefaultRepository+")")
	flags.DurationVar(&t.PendingTimeout, "pending-timeout", kubernetes.DefaultPendingTimeout,
		"how long a pod may wait for a node or for the quota")
}

// validate refuses a flag that would have no effect on the kind of cluster, unless that is still to be read from a run.
func (k *kubernetesFlags) validate(c *cobra.Command, cluster string, fromRun bool) error {
	used := clusters.Host{Kind: strings.ToLower(cluster)}.Guest() || fromRun && cluster == ""
	for _, name := range []string{"context", "namespace", "kafka-repository", "pending-timeout"} {
		switch flag := c.Flags().Lookup(name); {
		case flag.Changed && !used:
			return exit.Usage("--%s needs --cluster %s", name, clusters.Kubernetes)
		case flag.Changed && flag.Value.String() == "": // an unset variable must not choose the current one
			return exit.Usage("--%s is empty", name)
		}
	}
	if k.target.PendingTimeout <= 0 {
		return exit.Usage("--pending-timeout must be above zero, such as 5m")
	}
	k.target.Repository = cmp.Or(k.target.Repository, os.Getenv(repositoryVariable))
	return nil
}

// quiet returns the target, and keeps client-go from writing to standard error, as it would for each closed stream.
func (k *kubernetesFlags) quiet() kubernetes.Target {
	klog.SetLogger(logr.Discard())
	return k.target
}

func (k *kubernetesFlags) open(ctx context.Context) (_ clusters.Namespace, err error) {
	if k.namespace == nil {
		k.namespace, err = k.quiet().Open(ctx)
	}
	return k.namespace, err
}

func (a *app) role() *cobra.Command {
	var namespace string
	c := &cobra.Command{
		Use:     "role",
		Short:   "Print the Kubernetes Role that Ordeal needs, with a service account that has it",
		Example: "  ordeal role --namespace chaos | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			yaml, err := kubernetes.Role(namespace)
			if err != nil {
				return exit.Usage("--namespace: %w", err)
			}
			return a.answer(map[string]string{"yaml": yaml}, yaml)
		},
	}
	c.Flags().StringVar(&namespace, "namespace", "ordeal", "the namespace that Ordeal is to use")
	return c
}
