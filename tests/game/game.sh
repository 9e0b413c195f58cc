#!/bin/bash
# Usage: game.sh CASE GAME
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../project/harness.sh"
game=$2

figure() {
    awk -v name="$1" '$1 == name { print $2 }' out
}

test_headless() {
    exits 0 "$game" --headless --ticks 3800 --sheep 200
    lines err 0
    (($(figure ticks) == 3800 && $(figure level) == 4 && $(figure caught) > 20)) || fail "the play"
    (($(figure allocations) > 1000 && $(figure last_allocating_tick) < 2500)) || fail "allocations"
    [[ $(figure median_tick_us) =~ ^[0-9]+\.[0-9]$ ]] || fail "no median"
}

test_seeds() {
    local sums=()
    for seed in 0 0 18446744073709551615; do
        exits 0 "$game" --headless --ticks=100 --sheep=100 --seed=$seed
        sums+=("$(figure checksum)")
    done
    [[ ${sums[0]} == "${sums[1]}" && ${sums[0]} != "${sums[2]}" ]] || fail "checksums: ${sums[*]}"
}

test_smallest_game() {
    exits 0 "$game" --headless --ticks 1 --sheep 1
    (($(figure creatures) == 2)) || fail "one sheep and one fox"
}

test_window() {
    SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software exits 0 "$game" --ticks 60 --sheep 200
    lines err 0
}

test_no_window() {
    SDL_VIDEODRIVER=none exits 1 "$game"
    has err "game: no window"
    has err "Try --headless."
    lines err 2
}

test_bad_arguments() {
    for argument in extra --what -x --ticks --ticks= --ticks=0 --ticks=10000001 --ticks=1x \
        --sheep=0 --sheep=100001 --sheep=1.5 --seed=-1 "--seed= 1" --seed=18446744073709551616; do
        exits 2 "$game" --headless "$argument"
        has err "usage: game"
        lines out 0
    done
    exits 0 "$game" --help
    has out "usage: game"
}

test_full_output() {
    exits 1 sh -c "\"\$0\" --headless --ticks 1 >/dev/full" "$game"
    has err "standard output: No space left on device"
}

"test_$1"
