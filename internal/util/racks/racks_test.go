package racks

import "testing"

func TestReplicasLeft(t *testing.T) {
	for _, test := range []struct {
		brokers        []int
		replicas, want int
	}{
		{[]int{1, 1, 1}, 3, 2}, {[]int{2, 2, 2}, 3, 2}, {[]int{2, 1, 1}, 3, 2}, {[]int{2, 2}, 3, 1},
		{[]int{2, 1}, 3, 1}, {[]int{1, 2}, 3, 2}, {[]int{2, 2}, 4, 2}, {[]int{1, 1, 1}, 1, 0}, {[]int{3}, 3, 0},
	} {
		var l Layout
		for _, n := range test.brokers {
			l = append(l, Rack{Brokers: make([]int32, n)})
		}
		if got := l.ReplicasLeft(l[0], test.replicas); got != test.want {
			t.Errorf("%d replicas on racks of %v: %d are left without the first, want %d",
				test.replicas, test.brokers, got, test.want)
		}
	}
}

func TestKeepsQuorum(t *testing.T) {
	l := Layout{{Controllers: []int32{101, 103}}, {Controllers: []int32{102}}, {}}
	if l.KeepsQuorum(l[0]) || !l.KeepsQuorum(l[1]) || !l.KeepsQuorum(l[2]) {
		t.Error("only the loss of the rack with two of three controllers ends the quorum")
	}
}
