package clusters

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
)

// clockTimeout bounds the making of the topic on which clocks are read, and each reading.
const clockTimeout = 15 * time.Second

// SkewClocks moves the clocks of brokers, and no other. The proof is the time with which each then stamps a record.
func (c *Cluster) SkewClocks(ctx context.Context, brokers []int32, by time.Duration) (*ActiveFault, error) {
	if err := c.require(Clocks); err != nil {
		return nil, err
	}
	clocks := c.backend.(clockHost)
	fault := c.beginFault(nil)
	proof, err := atOnce(brokers, func(id int32) (nodeProof, error) {
		// The topic comes first, since a broker whose clock has jumped may be slow to take up a new one.
		topic := "ordeal-" + strings.ToLower(rand.Text()) + "-clock"
		defer func() { _ = c.admin.DeleteTopics(ctx, []string{topic}) }() // one that is left harms no run
		_, unreadable := c.ReadClock(ctx, id, topic)
		wanted, err := clocks.shiftClock(ctx, id, by)
		if err != nil || unreadable != nil {
			measured := fmt.Sprintf("the clock of %s could not be read: %v", c.Name(id), unreadable)
			return nodeProof{Proof: Proof{Measured: measured}, down: c.Down(id)}, err
		}
		var skew time.Duration
		missed := c.await(ctx, clockTimeout, func(ctx context.Context) (err error) {
			if skew, err = c.admin.ReadClock(ctx, topic); err == nil && (skew-wanted).Abs() > by.Abs()/2 {
				err = errors.New("the clock has not moved")
			}
			return err
		})
		measured := fmt.Sprintf("%s stamped a record %s off", c.Name(id), skew.Round(100*time.Millisecond))
		return nodeProof{Proof: Proof{Landed: missed == nil, Measured: measured}}, nil
	})
	fault.repair = repairEach(brokers, proof, func(ctx context.Context, id int32) error {
		_, err := clocks.shiftClock(ctx, id, -by)
		return err
	})
	return fault.orUndo(ctx, err)
}

// ReadClock returns how far a broker's clock is ahead of this machine's. It creates a topic for that on the broker.
func (c *Cluster) ReadClock(ctx context.Context, broker int32, topic string) (skew time.Duration, err error) {
	config := map[string]string{"message.timestamp.type": "LogAppendTime", minISR: "1", "cleanup.policy": "delete"}
	err = c.await(ctx, clockTimeout, func(ctx context.Context) error {
		err := c.admin.CreateTopic(ctx, admin.NewTopic{Name: topic, Placement: [][]int32{{broker}}, Config: config})
		if err == nil {
			skew, err = c.admin.ReadClock(ctx, topic)
		}
		return err
	})
	return skew, err
}
