package framework

type Bound struct{}
type Sources []string

func (r *reader) sources(tree) Sources { return nil }
func (c *Client) adopt(*Bound)         {}
