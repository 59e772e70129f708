package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// nameReserver is a back end whose cluster holds topics and groups that are not Ordeal's.
type nameReserver interface {
	reserve(ctx context.Context, names fixedNames) error
}

// fixedNames are topics and groups whose names a run did not draw.
type fixedNames struct{ topics, groups []string }

// Reserve must come before a run uses topics or groups whose names it did not draw. On a shared cluster it fails if one
// exists, and Close deletes them. The cluster must not serve another run with those names.
func (c *Cluster) Reserve(ctx context.Context, topics, groups []string) error {
	if reserver, shared := c.backend.(nameReserver); shared && len(topics)+len(groups) > 0 {
		return reserver.reserve(ctx, fixedNames{topics, groups})
	}
	return nil
}

// hasTopic counts the internal topics of Kafka Streams, which are named after its group.
func (n fixedNames) hasTopic(topic string) bool {
	internal := strings.HasSuffix(topic, "-changelog") || strings.HasSuffix(topic, "-repartition")
	ofGroup := func(group string) bool { return strings.HasPrefix(topic, group+"-") }
	return slices.Contains(n.topics, topic) || internal && slices.ContainsFunc(n.groups, ofGroup)
}

func (n fixedNames) hasGroup(group string) bool { return slices.Contains(n.groups, group) }

func (e *externalBackend) reserve(ctx context.Context, names fixedNames) error {
	var topics, groups []string
	err := e.cluster.await(ctx, discoverTimeout, func(ctx context.Context) (err error) {
		topics, groups, err = e.cluster.admin.Names(ctx)
		return err
	})
	if err != nil {
		return fmt.Errorf("see whether the scenario's fixed names are in use on the cluster: %w", err)
	}
	const refusal = "the %s %s exists on this cluster, and Ordeal touches none that it did not make: " +
		"use another name, or delete it if a killed run has left it"
	if i := slices.IndexFunc(topics, names.hasTopic); i >= 0 {
		return fmt.Errorf(refusal, "topic", spelling.Quote(topics[i]))
	}
	if i := slices.IndexFunc(groups, names.hasGroup); i >= 0 {
		return fmt.Errorf(refusal, "group", spelling.Quote(groups[i]))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reserved.topics = append(e.reserved.topics, names.topics...)
	e.reserved.groups = append(e.reserved.groups, names.groups...)
	return nil
}

// removeReserved deletes the reserved groups, and the internal topics that were made for them.
func (e *externalBackend) removeReserved(ctx context.Context) error {
	if len(e.reserved.groups) == 0 {
		return nil
	}
	admin := e.cluster.admin
	ofGroups := fixedNames{groups: e.reserved.groups}
	err := e.cluster.await(ctx, cleanupTimeout, func(ctx context.Context) error {
		topics, _, err := admin.Names(ctx)
		topics = slices.DeleteFunc(topics, func(topic string) bool { return !ofGroups.hasTopic(topic) })
		if len(topics) > 0 {
			err = errors.Join(err, admin.DeleteTopics(ctx, topics))
		}
		return errors.Join(err, admin.DeleteGroups(ctx, ofGroups.hasGroup))
	})
	if err != nil {
		return fmt.Errorf("remove the groups %q: %w", e.reserved.groups, err)
	}
	return nil
}
