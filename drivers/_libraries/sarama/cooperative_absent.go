//go:build no_cooperative

package main

import "github.com/IBM/sarama"

func cooperativeSticky() sarama.BalanceStrategy {
	panic("the manifest rules cooperative-sticky out for this version")
}
