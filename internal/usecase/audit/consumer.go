package audit

import (
	"cmp"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
)

func (m *model) readConsumer(c client) {
	m.readCommit(c)
	m.readOffsetReset(c)
	m.isolation = honour(c, isolation, c.Isolation)
	m.static = c.Static
	honour(c, library.InstanceID, "(set)")
	m.consumerConfig = map[string]any{
		offsetReset:                m.reset,
		isolation:                  m.isolation,
		library.MaxPollRecords:     c.shortened(library.MaxPollRecords, c.MaxPollRecords, 10, 100_000),
		library.AutoCommitInterval: c.shortened(library.AutoCommitInterval, c.AutoCommitInterval, 10, 1000),
	}
	m.readAssignor(c)
}

func (m *model) readCommit(c client) {
	automatic := honour(c, autoCommit, c.AutoCommit)
	storesOffsets := honour(c, offsetStore, c.StoresOffsets)
	if !automatic || !storesOffsets {
		m.commit = cmp.Or(m.Commit, afterProcessing)
		if automatic {
			m.rule("with enable.auto.offset.store=false, auto-commit commits only what the service has stored")
		}
		return
	}
	m.commit = auto
	if m.Commit != "" {
		m.rule("auto-commit is on, so it commits whatever --commit says")
	}
	m.commitsEarly = m.ofConsumer.library.Consumer.AutoCommit != drivers.CommitsProcessed
	if m.commitsEarly {
		m.rule("%s counts a record as done once it is polled, so auto-commit may come before its processing",
			m.ofConsumer.client.Name())
	}
}

func (m *model) readOffsetReset(c client) {
	m.reset = honour(c, offsetReset, c.Reset)
	switch m.reset {
	case "by_duration":
		m.reset = "latest"
		honour(c, offsetReset, "by_duration (run as latest)")
	case "none": // The consumer stops where it has no offset, which skips nothing.
		m.reset = "earliest"
	}
}

func (m *model) readAssignor(c client) {
	const ownAssignor = "an assignor of your own may leave a partition out, or give it to two members"
	if honour(c, library.GroupProtocol, c.GroupProtocol) == library.ConsumerProtocol {
		assignor := "uniform"
		if c.Assignor == assignor || c.Assignor == "range" {
			assignor = honour(c, library.RemoteAssignor, c.Assignor)
		} else {
			c.cannotModel(library.RemoteAssignor, allClaims, ownAssignor)
		}
		m.consumerConfig[library.GroupProtocol] = c.GroupProtocol
		m.consumerConfig[library.RemoteAssignor] = assignor
		return
	}
	switch {
	case c.withheld(library.Assignors):
		c.cannotModel(library.Assignors, allClaims, ownAssignor)
	case c.Assignor == "":
		c.refuse(library.Assignors, "with no assignor, %s cannot join a group", c.library)
	}
	m.consumerConfig[library.Assignors] = honour(c, library.Assignors, c.Assignor)
}
