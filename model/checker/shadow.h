// Relacy's view of each word that an execution touches: who last used it, for races, and the recent
// values of any atomics in it. It is made on first use, from whatever memory then holds.
#ifndef MODEL_SHADOW_H
#define MODEL_SHADOW_H

#include "engine.h"
#include "report.h"

#include <algorithm>
#include <bit>
#include <span>

#include <relacy/relacy.hpp>

#undef new
#undef delete

constexpr size_t word_bytes = 8;

template <int Threads> struct Atomic {
    rl::atomic_data_impl<Threads> order;
    uint64_t values[rl::atomic_history_size];
};

// The accesses to some bytes. Atomic ones count as plain reads, and so race with plain writes.
template <int Threads> struct Bytes {
    rl::var_data_impl<Threads> plain, atomic_writes;
    const void *last_pc[Threads] = {};
};

template <int Threads> struct Word {
    Bytes<Threads> *bytes; // One for the whole word, until a part of it is used; then one each.
    bool split, released;
    Atomic<Threads> *atomics[word_bytes];
};

// Which threads have used an atomic's word, in any execution.
struct Sharing {
    uint8_t users, writers;

    // Returns whether that shows a conflict which was not known.
    bool add(unsigned thread, bool writes)
    {
        auto bit = static_cast<uint8_t>(1U << thread);
        bool news = !((writes ? writers : users) & bit);
        users |= bit;
        writers |= writes ? bit : uint8_t{0};
        return news && writers && std::popcount(users) > 1;
    }

    bool conflicts(unsigned thread, bool writes) const
    {
        return (writes ? users : writers) & ~(1U << thread);
    }
};

// Room for one execution's objects. Relacy takes over `new` while it runs.
template <typename T, size_t Capacity> class Pile
{
  public:
    T *take(size_t n = 1)
    {
        if (used + n > Capacity)
            report::broken("an execution touches too much memory", "see shadow.h");
        T *first = reinterpret_cast<T *>(room) + used;
        used += n;
        for (size_t i = 0; i < n; i++)
            new (first + i) T();
        return first;
    }

    void clear()
    {
        used = 0;
    }

  private:
    alignas(T) char room[Capacity * sizeof(T)];
    size_t used;
};

template <int Threads> class Shadow
{
  public:
    struct Entry {
        uintptr_t index; // The address over word_bytes.
        uint32_t execution;
        Sharing known, seen; // When the present search began, and by now.
        Word<Threads> *word;
    };

    void begin_search()
    {
        search_start = execution;
    }

    void begin_execution()
    {
        execution++;
        words.clear();
        bytes.clear();
        atomics.clear();
    }

    Entry &at(uintptr_t address)
    {
        uintptr_t index = address / word_bytes;
        size_t place = (index + (index >> 17) * 7919) % std::size(entries);
        while (entries[place].index && entries[place].index != index)
            place = (place + 4099) % std::size(entries);
        Entry &entry = entries[place];
        if (entry.execution != execution) {
            if (entry.execution <= search_start)
                entry.known = entry.seen;
            entry.index = index;
            entry.execution = execution;
            entry.word = words.take();
            entry.word->bytes = bytes.take();
        }
        return entry;
    }

    // The records of `size` bytes from `offset` in `word`.
    std::span<Bytes<Threads>> bytes_of(Word<Threads> &word, size_t offset, size_t size)
    {
        if (!word.split && size < word_bytes) {
            Bytes<Threads> *each = bytes.take(word_bytes);
            std::fill_n(each, word_bytes, *word.bytes);
            word.bytes = each;
            word.split = true;
        }
        return word.split ? std::span(word.bytes + offset, size) : std::span(word.bytes, 1);
    }

    Atomic<Threads> &atomic_at(const Site &site)
    {
        auto address = reinterpret_cast<uintptr_t>(site.address);
        Atomic<Threads> *&atomic = at(address).word->atomics[address % word_bytes];
        if (!atomic) {
            atomic = atomics.take();
            unsigned first = rl::ctx().threadx_->atomic_init(&atomic->order);
            atomic->values[first] = site.newest();
            // Relacy leaves this unset. Nobody has seen the value yet.
            std::fill_n(atomic->order.history_[first].first_seen_order_, Threads,
                        ~rl::timestamp_t{0});
        }
        return *atomic;
    }

  private:
    Entry entries[1 << 20];
    uint32_t execution, search_start;
    Pile<Word<Threads>, 1 << 14> words;
    Pile<Bytes<Threads>, 1 << 15> bytes;
    Pile<Atomic<Threads>, 1 << 11> atomics;
};

#endif
