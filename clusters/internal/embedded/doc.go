// Package embedded runs franz-go's kfake behind the wire proxies. All its brokers share one log, so
// a broker's death is only what clients see of one: its leaders and coordinators move elsewhere.
package embedded
