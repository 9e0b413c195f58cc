// Jobs, and the other things that goroutines share, as Go programs usually write them.
package main

import (
	"log"
	"runtime"
	"sync"

	"bench/harness"
)

func measure(loop func(count, rounds int)) {
	count := harness.Parameter("count")
	harness.Measure(1, count, func(int) harness.Loop {
		return func(rounds int) { loop(count, rounds) }
	})
}

// The job of sync/tarn.c.
func jobOf(steps int) func() int {
	if steps == 0 {
		return func() int { return 1 }
	}
	return func() int {
		x := uint64(steps)
		for i := 0; i < steps; i++ {
			x = x*x + 1
		}
		if x == 0 { // Never, but it keeps the loop.
			return 0
		}
		return 1
	}
}

// Sends count jobs to the workers, and then receives their results.
func jobsTo(workers int) {
	room := harness.Parameter("count")
	queue, results := make(chan func() int, room), make(chan int, room)
	for ; workers > 0; workers-- {
		go func() {
			for job := range queue {
				results <- job()
			}
		}()
	}
	job := jobOf(harness.Option("steps"))
	measure(func(count, rounds int) {
		sum := 0
		for round := 0; round < rounds; round++ {
			for i := 0; i < count; i++ {
				queue <- job
			}
			for i := 0; i < count; i++ {
				sum += <-results
			}
		}
		if sum != rounds*count {
			log.Fatalf("got %d, expected %d", sum, rounds*count)
		}
	})
}

func jobs() {
	jobsTo(harness.Parameter("workers"))
}

func calls() {
	jobsTo(1)
}

func start(count int, run func()) *sync.WaitGroup {
	var group sync.WaitGroup
	for ; count > 0; count-- {
		group.Add(1)
		go func() {
			run()
			group.Done()
		}()
	}
	return &group
}

// A channel is Go's semaphore that serves waiters in order.
func permit() {
	runtime.GOMAXPROCS(1)
	held := make(chan struct{}, 1)
	measure(func(count, rounds int) {
		held <- struct{}{}
		group := start(count, func() {
			for i := 0; i < rounds; i++ {
				held <- struct{}{}
				<-held
			}
		})
		runtime.Gosched()
		<-held
		group.Wait()
	})
}

// The last waiter to arrive fires.
func fire() {
	runtime.GOMAXPROCS(1)
	event := sync.NewCond(new(sync.Mutex))
	measure(func(count, rounds int) {
		arrived := 0
		start(count+1, func() {
			event.L.Lock()
			for i := 0; i < rounds; i++ {
				if arrived++; arrived%(count+1) == 0 {
					event.Broadcast()
				} else {
					event.Wait()
				}
			}
			event.L.Unlock()
		}).Wait()
	})
}

func members() {
	runtime.GOMAXPROCS(1)
	measure(func(count, rounds int) {
		for ; rounds > 0; rounds-- {
			event := make(chan struct{})
			group := start(count, func() { <-event })
			close(event)
			group.Wait()
		}
	})
}

func main() {
	harness.Dispatch(map[string]func(){
		"awaited": jobs, "all": jobs, "grouped": jobs, "calls": calls,
		"permit": permit, "fire": fire, "members": members,
	})
}
