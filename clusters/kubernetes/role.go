package kubernetes

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// DefaultAccount is the service account that Role makes, and that shards run as.
const DefaultAccount = "ordeal"

const roleYAML = `apiVersion: v1
kind: ServiceAccount
metadata: {name: %[1]s, namespace: %[2]q}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: %[1]s, namespace: %[2]q}
rules:
%[3]s---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s, namespace: %[2]q}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}
subjects:
  - {kind: ServiceAccount, name: %[1]s, namespace: %[2]q}`

// Role returns, as YAML, all the rights that Ordeal needs in a namespace, and a service account that has them.
func Role(namespace string) (string, error) {
	if err := kubeapi.CheckNamespace(namespace); err != nil {
		return "", err
	}
	var rules strings.Builder
	for _, rule := range kubeapi.Rules() {
		fmt.Fprintf(&rules, "  # %s\n  - {apiGroups: [%q], resources: [%s], verbs: [%s]}\n",
			rule.For, rule.Group, rule.Resource, strings.Join(rule.Verbs, ", "))
	}
	return fmt.Sprintf(roleYAML, DefaultAccount, namespace, rules.String()), nil
}
