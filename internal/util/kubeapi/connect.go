package kubeapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Client uses one namespace. It is safe for concurrent use.
type Client struct {
	API    dynamic.Interface
	Stream StreamFunc
	// Context is empty in a pod that uses its service account. Server has no credential in it.
	Context, Server, Namespace string
}

// Connect reads the kubeconfig as kubectl does, or else the service account of the pod that it runs in. An empty
// context or namespace is the current one. It asks the server nothing, so its error is always the configuration's.
func Connect(context, namespace string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // they would write to the user's folder
	overrides := &clientcmd.ConfigOverrides{CurrentContext: context}
	overrides.Context.Namespace = namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	files := strings.Join(rules.GetLoadingPrecedence(), ", ")
	raw, err := loader.RawConfig()
	if err != nil { // the parser may quote the file, which holds credentials
		return nil, fmt.Errorf("the kubeconfig (%s) cannot be read; `kubectl config view` says why", files)
	}
	context = cmp.Or(context, raw.CurrentContext)
	if context != "" && raw.Contexts[context] == nil {
		known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(raw.Contexts)), ", "), "none")
		return nil, fmt.Errorf("the kubeconfig (%s) has no context %s; it has %s",
			files, spelling.Quote(context), known)
	}
	config, err := loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err) && len(raw.Contexts) > 0:
		return nil, fmt.Errorf("the kubeconfig (%s) has no usable current context; name one with --context", files)
	case clientcmd.IsEmptyConfig(err):
		return nil, fmt.Errorf("there is no kubeconfig at %s, or it is empty, and this is not a pod with a service "+
			"account; set KUBECONFIG", files)
	case err != nil:
		return nil, fmt.Errorf("the kubeconfig (%s): %w", files, err)
	}
	if namespace, _, err = loader.Namespace(); err != nil {
		return nil, err
	}
	if err := CheckNamespace(namespace); err != nil {
		return nil, err
	}
	return newClient(config, context, namespace)
}

// CheckNamespace returns an error for what cannot be a namespace's name.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%s is not a namespace's name, which has lower-case letters, digits and dashes",
			spelling.Quote(name))
	}
	return nil
}

func newClient(config *rest.Config, context, namespace string) (*Client, error) {
	config.UserAgent = "ordeal"
	config.QPS, config.Burst = 50, 100
	config.WarningHandler = rest.NoWarnings{}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("the server of context %s is not a URL", spelling.Quote(context))
	}
	api, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("the credentials of context %s: %w", spelling.Quote(context), err)
	}
	return &Client{
		API: api, Stream: streamer(config, server, namespace),
		Context: context, Server: (&url.URL{Scheme: server.Scheme, Host: server.Host}).String(), Namespace: namespace,
	}, nil
}

func (c *Client) String() string {
	if c.Context == "" {
		return fmt.Sprintf("namespace %q of this pod's cluster (%s)", c.Namespace, c.Server)
	}
	return fmt.Sprintf("namespace %q of context %q (%s)", c.Namespace, c.Context, c.Server)
}
