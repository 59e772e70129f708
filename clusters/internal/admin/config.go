package admin

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// StaticConfig returns the settings that a broker has from its properties file, and that nothing outranks. It leaves
// out those that the broker does not know, whose values it hides.
func (c *Client) StaticConfig(ctx context.Context, broker int32) (map[string]string, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: fmt.Sprint(broker)},
	}
	answer, err := ask(ctx, c.quick[broker], request)
	if err != nil {
		return nil, err
	}
	config := map[string]string{}
	for _, resource := range answer.(*kmsg.DescribeConfigsResponse).Resources {
		if err := kerr.ErrorForCode(resource.ErrorCode); err != nil {
			return nil, err
		}
		for _, entry := range resource.Configs {
			if entry.Value != nil && entry.Source == kmsg.ConfigSourceStaticBrokerConfig {
				config[entry.Name] = *entry.Value
			}
		}
	}
	return config, nil
}
