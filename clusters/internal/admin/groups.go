package admin

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// DeleteGroups deletes the groups whose id matches. Their members must be dead. It fails while
// a coordinator still counts one, which it asks the coordinator to drop.
func (c *Client) DeleteGroups(ctx context.Context, matches func(id string) bool) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	client := kadm.NewClient(c.routed)
	listed, err := client.ListGroups(ctx)
	ours := slices.DeleteFunc(listed.Groups(), func(id string) bool { return !matches(id) })
	if err != nil || len(ours) == 0 { // to kadm, no names can mean all groups
		return err
	}
	described, _ := client.DescribeGroups(ctx, ours...) // without it, the members' sessions run out
	for _, group := range described {
		leave := &kmsg.LeaveGroupRequest{Group: group.Group}
		for _, m := range group.Members {
			member := kmsg.LeaveGroupRequestMember{MemberID: m.MemberID, InstanceID: m.InstanceID}
			leave.Members = append(leave.Members, member)
		}
		if len(leave.Members) > 0 {
			_, _ = leave.RequestWith(ctx, c.routed)
		}
	}
	deleted, err := client.DeleteGroups(ctx, ours...)
	for _, group := range deleted {
		if !errors.Is(group.Err, kerr.GroupIDNotFound) {
			err = errors.Join(err, group.Err)
		}
	}
	return err
}
