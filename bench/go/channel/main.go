// Items through a buffered channel.
package main

import (
	"log"

	"bench/harness"
)

func produce(channel chan<- int, items int) {
	for i := 0; i < items; i++ {
		channel <- 1
	}
}

func consume(channel <-chan int, items int) {
	sum := 0
	for i := 0; i < items; i++ {
		sum += <-channel
	}
	if sum != items {
		log.Fatalf("got %d, expected %d", sum, items)
	}
}

func measure(loop func(channel chan int, count, rounds int)) {
	count := harness.Parameter("count")
	channel := make(chan int, count)
	harness.Measure(1, count, func(int) harness.Loop {
		return func(rounds int) { loop(channel, count, rounds) }
	})
}

func local() {
	measure(func(channel chan int, count, rounds int) {
		for ; rounds > 0; rounds-- {
			produce(channel, count)
			consume(channel, count)
		}
	})
}

// The scheduler is free to run both goroutines on one thread, if that is faster.
func across() {
	measure(func(channel chan int, count, rounds int) {
		go produce(channel, rounds*count)
		consume(channel, rounds*count)
	})
}

func main() {
	harness.Dispatch(map[string]func(){"local": local, "across": across})
}
