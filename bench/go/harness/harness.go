// Package harness is harness/harness.h for subjects written in Go.
package harness

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

const notOffered = 77

// A Loop repeats a workload's step on one goroutine.
type Loop func(rounds int)

// Dispatch runs the workload that the command line names.
func Dispatch(workloads map[string]func()) {
	if len(os.Args) < 2 {
		log.Fatal("expected WORKLOAD key=value...")
	}
	run, offered := workloads[os.Args[1]]
	if !offered {
		os.Exit(notOffered)
	}
	run()
}

func valueOf(key string) string {
	text := ""
	for _, word := range os.Args[2:] {
		if name, value, _ := strings.Cut(word, "="); name == key {
			text = value
		}
	}
	return text
}

// Parameter is the value of the last key=value.
func Parameter(key string) int {
	value, err := strconv.Atoi(valueOf(key))
	if err != nil || value < 1 {
		log.Fatalf("expected %s=N, with N at least 1", key)
	}
	return value
}

// Option is the same, or 0 if there is none.
func Option(key string) int {
	if valueOf(key) == "" {
		return 0
	}
	return Parameter(key)
}

// Report prints a figure.
func Report(figure float64) {
	fmt.Printf("%.6g\n", figure)
}

func timePass(loops []Loop, rounds int) float64 {
	var running sync.WaitGroup
	running.Add(len(loops))
	start := time.Now()
	for _, loop := range loops {
		go func(loop Loop) {
			loop(rounds)
			running.Done()
		}(loop)
	}
	running.Wait()
	return float64(time.Since(start))
}

func warmUp(loops []Loop, ns float64) int {
	rounds, took := 1, 0.0
	for longPasses := 0; longPasses < 2; {
		if took = timePass(loops, rounds); took >= ns/3 {
			longPasses++
		} else {
			longPasses = 0
			rounds *= 2
		}
	}
	return int(float64(rounds)*ns/took) + 1
}

// Measure runs a loop from enter on each of threads goroutines, and prints the wall time of a
// round divided by operations.
func Measure(threads, operations int, enter func(thread int) Loop) {
	loops := make([]Loop, threads)
	for i := range loops {
		loops[i] = enter(i)
	}
	rounds := warmUp(loops, float64(Parameter("ms"))*1e6)
	for left := Parameter("samples"); left > 0; left-- {
		Report(timePass(loops, rounds) / float64(rounds) / float64(operations))
	}
}
