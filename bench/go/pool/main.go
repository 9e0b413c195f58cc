// The workloads of pool/workloads.h on sync.Pool.
package main

import (
	"log"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"bench/harness"
)

const (
	drawCount     = 1 << 14
	smallestArray = 64
	ringBatches   = 16
	ringSpins     = 4096
)

// An object is a pointer to its first word, which an interface holds without allocating.
type object = *uint64

var objects sync.Pool

func maker(bytes int) func() any {
	return func() any { return &make([]uint64, (bytes+7)/8)[0] }
}

func get(pool *sync.Pool, value int) object {
	got := pool.Get().(object)
	*got = uint64(value)
	return got
}

func getBatch(batch []object) {
	for i := range batch {
		batch[i] = get(&objects, i)
	}
}

func putBatch(batch []object) {
	for _, held := range batch {
		objects.Put(held)
	}
}

func measure(operations int, enter func(thread int) harness.Loop) {
	objects.New = maker(harness.Parameter("size"))
	harness.Measure(harness.Parameter("threads"), operations, enter)
}

func pair() {
	measure(1, func(int) harness.Loop {
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				objects.Put(get(&objects, rounds))
			}
		}
	})
}

func burstOver(threads int) {
	count := harness.Parameter("count")
	measure(count*threads, func(int) harness.Loop {
		held := make([]object, count)
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				getBatch(held)
				putBatch(held)
			}
		}
	})
}

type draw struct{ slot, bytes uint32 }

// The same choices as pool/draws.c makes.
func makeDraws(slots int) []draw {
	state := uint64(1)
	uniform := func() float64 {
		state = state*6364136223846793005 + 1442695040888963407
		return float64(state>>11) * 0x1p-53
	}
	span := float64(harness.Parameter("size")) / smallestArray
	draws := make([]draw, drawCount)
	for i := range draws {
		draws[i].slot = uint32(uniform() * float64(slots))
		draws[i].bytes = uint32(smallestArray * math.Pow(span, uniform()))
	}
	return draws
}

func replace() {
	count := harness.Parameter("count")
	draws := makeDraws(count)
	measure(drawCount, func(int) harness.Loop {
		held := make([]object, count)
		getBatch(held)
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				for _, next := range draws {
					objects.Put(held[next.slot])
					held[next.slot] = get(&objects, rounds)
				}
			}
		}
	})
}

func arrays() {
	var classes [32]sync.Pool
	for i := range classes {
		classes[i].New = maker(1 << i)
	}
	classOf := func(bytes uint32) *sync.Pool { return &classes[bits.Len32(bytes-1)] }
	count := harness.Parameter("count")
	draws := makeDraws(count)
	measure(drawCount, func(int) harness.Loop {
		held, bytes := make([]object, count), make([]uint32, count)
		for i := range held {
			bytes[i] = draws[i%drawCount].bytes
			held[i] = get(classOf(bytes[i]), i)
		}
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				for _, next := range draws {
					classOf(bytes[next.slot]).Put(held[next.slot])
					bytes[next.slot] = next.bytes
					held[next.slot] = get(classOf(next.bytes), rounds)
				}
			}
		}
	})
}

// One end of a ring, as in pool/ring.h.
type ringEnd struct {
	published  atomic.Int64
	_          [120]byte
	done, seen int64
	_          [112]byte
}

func (end *ringEnd) await(other *ringEnd, lead int64) int {
	for spins := 0; end.done == end.seen+lead; spins++ {
		if spins > ringSpins {
			runtime.Gosched()
		}
		end.seen = other.published.Load()
	}
	return int(end.done % ringBatches)
}

func handoff() {
	count, threads := harness.Parameter("count"), harness.Parameter("threads")
	if threads%2 != 0 {
		log.Fatal("handoff needs an even number of threads")
	}
	ends := make([]ringEnd, threads)
	slots := make([]object, threads/2*ringBatches*count)
	measure(count, func(thread int) harness.Loop {
		end, other, ring := &ends[thread], &ends[thread^1], slots[thread/2*ringBatches*count:]
		move, lead := getBatch, int64(ringBatches)
		if thread%2 != 0 {
			move, lead = putBatch, 0
		}
		return func(rounds int) {
			for ; rounds > 0; rounds-- {
				move(ring[end.await(other, lead)*count:][:count])
				end.done++
				end.published.Store(end.done)
			}
		}
	})
}

func main() {
	harness.Dispatch(map[string]func(){
		"pair":    pair,
		"burst":   func() { burstOver(1) },
		"crowd":   func() { burstOver(harness.Parameter("threads")) },
		"random":  replace,
		"handoff": handoff,
		"arrays":  arrays,
	})
}
