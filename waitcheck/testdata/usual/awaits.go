package usual

import (
	"time"

	"github.com/waitbench/waitbench/loop"
)

func price(l *loop.Loop, id int) *loop.Promise[int] { return loop.Delay(l, time.Second, id) }

func awaitsEach(t *loop.Task, ids []int) (sum int) {
	for _, id := range ids { // want `loop.Map\(l, items, 8, f\)`
		p, _ := price(t.Loop, id).Await(t)
		sum += p
	}
	return sum
}

func awaitsTwo(t *loop.Task) int {
	first := price(t.Loop, 1)
	a, _ := first.Await(t) // want `2 requests.*loop.All`
	b, _ := price(t.Loop, 2).Await(t)
	return a + b
}

func startsBoth(t *loop.Task) int {
	first, second := price(t.Loop, 1), price(t.Loop, 2)
	a, _ := first.Await(t)
	b, _ := second.Await(t)
	return a + b
}

func startsAll(t *loop.Task, pending []*loop.Promise[int]) (sum int) {
	for _, promise := range pending {
		p, _ := promise.Await(t)
		sum += p
	}
	return sum
}

func awaitsPaced(t *loop.Task, ids []int) (sum int) {
	for _, id := range ids {
		p, _ := price(t.Loop, id).Await(t)
		sum += p
		t.Sleep(time.Second).Await(t)
	}
	return sum
}

func drops(t *loop.Task) {
	t.Sleep(time.Second) // want `the promise of t.Sleep is dropped`
	price(t.Loop, 1)     // want `the promise of price is dropped`
	_ = price(t.Loop, 2)
	price(t.Loop, 3).Catch(func(error) (int, error) { return 0, nil })
}
