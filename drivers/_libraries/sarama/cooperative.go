//go:build !no_cooperative

package main

import "github.com/IBM/sarama"

func cooperativeSticky() sarama.BalanceStrategy { return sarama.NewBalanceStrategyCooperativeSticky() }
