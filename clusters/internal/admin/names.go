package admin

import (
	"context"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Names lists all of the cluster's topics and groups that the client may see.
func (c *Client) Names(ctx context.Context) (topics, groups []string, err error) {
	answer, err := c.change(ctx, kmsg.NewPtrMetadataRequest())
	if err != nil {
		return nil, nil, err
	}
	for _, t := range answer.(*kmsg.MetadataResponse).Topics {
		topics = append(topics, *t.Topic)
	}
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	listed, err := kadm.NewClient(c.routed).ListGroups(ctx)
	return topics, listed.Groups(), err
}
