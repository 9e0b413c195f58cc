// Items through buffered channels. Where tarn's subject has several threads, the scheduler is free
// to run the goroutines on one, if that is faster.
package main

import (
	"log"
	"runtime"
	"sync"

	"bench/harness"
)

func produce(channel chan<- int, items int) {
	for i := 0; i < items; i++ {
		channel <- 1
	}
}

func expect(sum, items int) {
	if sum != items {
		log.Fatalf("got %d, expected %d", sum, items)
	}
}

func consume(channel <-chan int, items int) {
	sum := 0
	for i := 0; i < items; i++ {
		sum += <-channel
	}
	expect(sum, items)
}

// A round is batches times count items.
func measure(batches int, loop func(channel chan int, count, rounds int)) {
	count := harness.Parameter("count")
	channel := make(chan int, count)
	harness.Measure(1, count*batches, func(int) harness.Loop {
		return func(rounds int) { loop(channel, count, rounds) }
	})
}

func local() {
	measure(1, func(channel chan int, count, rounds int) {
		for ; rounds > 0; rounds-- {
			produce(channel, count)
			consume(channel, count)
		}
	})
}

func stream(senders, receivers int) {
	measure(senders*receivers, func(channel chan int, count, rounds int) {
		for i := 0; i < senders; i++ {
			go produce(channel, rounds*count*receivers)
		}
		var consuming sync.WaitGroup
		consuming.Add(receivers)
		for i := 0; i < receivers; i++ {
			go func() {
				consume(channel, rounds*count*senders)
				consuming.Done()
			}()
		}
		consuming.Wait()
	})
}

func turns() {
	runtime.GOMAXPROCS(1)
	stream(1, 1)
}

// Go has no unbounded channel, so that workload has room for count too.
func across() {
	stream(harness.Parameter("senders"), harness.Parameter("receivers"))
}

func polled() {
	measure(1, func(channel chan int, count, rounds int) {
		go func() {
			for left := rounds * count; left > 0; {
				select {
				case channel <- 1:
					left--
				default:
				}
			}
		}()
		for sum := 0; sum < rounds*count; {
			select {
			case item := <-channel:
				sum += item
			default:
			}
		}
	})
}

func echo() {
	measure(1, func(channel chan int, count, rounds int) {
		replies := make(chan int, count)
		go func() {
			for i := 0; i < rounds*count; i++ {
				replies <- <-channel
			}
		}()
		sum := 0
		for i := 0; i < rounds*count; i++ {
			channel <- 1
			sum += <-replies
		}
		expect(sum, rounds*count)
	})
}

func localEcho() {
	runtime.GOMAXPROCS(1)
	echo()
}

func main() {
	harness.Dispatch(map[string]func(){
		"local": local, "turns": turns, "across": across, "unbounded": across,
		"polled": polled, "echo": echo, "local-echo": localEcho,
	})
}
