package framework

import "regexp"

// randomName matches the placeholders and expressions that give another value at each start.
var randomName = regexp.MustCompile(`(?i)\$\{(random[.}]|quarkus\.uuid|hostname\b|pod_name\b)|randomUUID`)

// checkGroup is for a consumer whose group has another name at each start, and so no offsets.
func (c *Client) checkGroup() {
	group, _ := c.setting("group.id")
	for _, l := range c.r.lines {
		if group.Line > 0 && withValue(l.Property, "") == withValue(group, "") {
			c.checkGroupLine(l)
		}
	}
}

func (c *Client) checkGroupLine(l *line) {
	if c.r.Role != Consumer || !randomName.MatchString(from(l).Value+c.r.value(l)) {
		return
	}
	gap := Gap{From: l.Property, Loss: true, Why: "each start makes a new group, which skips what was sent meanwhile"}
	if c.value(offsetReset) == "earliest" {
		gap = Gap{From: l.Property, Order: true, Why: "each start makes a new group, which reads the whole topic again"}
	}
	c.Gaps = append(c.Gaps, gap)
}
