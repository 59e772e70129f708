package observe

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// SetShareGroup gives a share group its settings, and returns when every broker has them. One that had not would start
// the group at the end of its partitions.
func (o *Observer) SetShareGroup(ctx context.Context, group string, config map[string]string) error {
	if err := o.alterGroup(ctx, group, config, kmsg.IncrementalAlterConfigOpSet); err != nil {
		return fmt.Errorf("configure the share group %s, which needs Kafka 4.2, or 4.3 for a delivery limit: %w",
			group, err)
	}
	o.mu.Lock()
	o.shareGroups[group] = config
	o.mu.Unlock()
	var err error
	if !wait.Until(ctx, coordinatorTimeout, func() bool {
		err = o.checkGroupConfig(ctx, group, config)
		return err == nil
	}) {
		return fmt.Errorf("read the settings of the share group %s: %w", group, errors.Join(err, ctx.Err()))
	}
	return nil
}

// ForgetShareGroups deletes the settings that they were given, which would outlive the groups.
func (o *Observer) ForgetShareGroups() {
	for group, config := range o.shareGroups {
		_ = o.alterGroup(context.Background(), group, config, kmsg.IncrementalAlterConfigOpDelete) // it may be down
	}
}

func (o *Observer) alterGroup(
	ctx context.Context, group string, config map[string]string, op kmsg.IncrementalAlterConfigOp,
) error {
	ctx, cancel := context.WithTimeout(ctx, coordinatorTimeout)
	defer cancel()
	resource := kmsg.IncrementalAlterConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
	}
	for name, value := range config {
		resource.Configs = append(resource.Configs,
			kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Op: op, Value: &value})
	}
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = append(request.Resources, resource)
	response, err := request.RequestWith(ctx, o.client)
	if err != nil {
		return err
	}
	for _, r := range response.Resources {
		if err := kerr.ErrorForCode(r.ErrorCode); err != nil && r.ErrorMessage != nil {
			return fmt.Errorf("%w (%s)", err, *r.ErrorMessage)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (o *Observer) checkGroupConfig(ctx context.Context, group string, config map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
	})
	for _, broker := range o.client.DiscoveredBrokers() {
		response, err := request.RequestWith(ctx, broker)
		if err != nil {
			return err
		}
		for _, resource := range response.Resources {
			for _, c := range resource.Configs {
				if want, given := config[c.Name]; given && (c.Value == nil || *c.Value != want) {
					return fmt.Errorf("a broker does not have %s=%s", c.Name, want)
				}
			}
		}
	}
	return nil
}

// CheckShareGroupDone returns nil if the brokers will deliver nothing more to a share group. Its error is a clause that
// follows the group's name.
func (o *Observer) CheckShareGroupDone(ctx context.Context, group, topic string) error {
	partitions, err := o.Partitions(ctx, topic)
	if err != nil {
		return fmt.Errorf("has no topic: %w", err)
	}
	asked := kmsg.DescribeShareGroupOffsetsRequestGroupTopic{Topic: topic}
	for _, tp := range partitions {
		asked.Partitions = append(asked.Partitions, tp.Partition)
	}
	request := kmsg.NewPtrDescribeShareGroupOffsetsRequest()
	request.Groups = append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{
		GroupID: group, Topics: []kmsg.DescribeShareGroupOffsetsRequestGroupTopic{asked},
	})
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := request.RequestWith(ctx, o.client)
	if err != nil {
		return fmt.Errorf("could not be described: %w", err)
	}
	lags := map[int32]int64{}
	for _, g := range response.Groups {
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode == 0 && p.StartOffset >= 0 && p.Lag >= 0 {
					lags[p.Partition] = p.Lag
				}
			}
		}
	}
	starts, _ := o.listStarts(ctx, partitions...)
	ends, _ := o.listEnds(ctx, partitions, asConsumer, readUncommitted)
	for _, tp := range partitions {
		lag, known := lags[tp.Partition]
		end, listed := ends[tp]
		switch {
		case listed && end == starts[tp]: // it is empty, and the group may have no state there
		case !known:
			return fmt.Errorf("has no known lag in %s", tp.Describe())
		case lag > 0:
			return fmt.Errorf("has a lag of %d in %s", lag, tp.Describe())
		}
	}
	return nil
}
