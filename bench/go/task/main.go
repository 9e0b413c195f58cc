// The task workloads on goroutines, with a channel of one as the promise.
package main

import (
	"log"

	"bench/harness"
)

func measure(operations int, round func() int) {
	harness.Measure(1, operations, func(int) harness.Loop {
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				if got := round(); got != operations {
					log.Fatalf("got %d, expected %d", got, operations)
				}
			}
		}
	})
}

func await() {
	measure(1, func() int {
		promise, result := make(chan int, 1), make(chan int, 1)
		go func() { result <- <-promise }()
		promise <- 1
		return <-result
	})
}

func jobs() {
	count := harness.Parameter("count")
	queue, results := make(chan func() int, count), make(chan int, count)
	for left := harness.Parameter("workers"); left > 0; left-- {
		go func() {
			for job := range queue {
				results <- job()
			}
		}()
	}
	measure(count, func() (sum int) {
		for i := 0; i < count; i++ {
			queue <- func() int { return 1 }
		}
		for i := 0; i < count; i++ {
			sum += <-results
		}
		return sum
	})
}

func main() {
	harness.Dispatch(map[string]func(){"await": await, "jobs": jobs})
}
