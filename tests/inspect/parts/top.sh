#!/bin/bash
# Usage: top.sh CASE BIN UNPACKED
# Runs tarn-top on programs of its own, in a tmux server of its own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../../project/harness.sh"

PATH=$2:$PATH:$3
export XDG_RUNTIME_DIR=$PWD TMPDIR=$PWD LC_ALL=C.UTF-8 TARN_CHECK=0 ASAN_OPTIONS=detect_leaks=0
unset TARN_TRACKER TMUX
place=$PWD/tarn-$(id -u)
touch out err

terminal() {
    tmux -S "$scratch/tmux" -f /dev/null -u "$@"
}
# A program that was started ends with this script, when its input does.
trap 'terminal kill-server 2>/dev/null || true; kill -CONT "${pid-$$}" 2>/dev/null || true
      rm -rf "$scratch"' EXIT

# soon COMMAND... repeats it until it succeeds. The limit only stops a hang.
soon() {
    for ((deadline = SECONDS + 40; SECONDS < deadline; )); do
        "$@" && return
        sleep 0.1
    done
    fail "never: $*"
}

# start COMMAND... runs a program with its input on descriptor 3, and sets pid.
start() {
    rm -f input ready
    mkfifo input
    "$@" <input >ready &
    pid=$!
    exec 3>input
    soon grep -qs ready ready
}

stop() {
    exec 3>&-
    wait "$pid"
}

# view COLUMNS LINES [VARIABLE=VALUE]
view() {
    terminal new-session -d -x "$1" -y "$2" \
        "${3-} tarn-top --interval 100 $pid; echo \"status \$?\"; read -r line" 3>&-
}

on_screen() {
    terminal capture-pane -p >out && grep -qE -- "$1" out
}

shows() {
    soon on_screen "$1"
}

off_screen() {
    on_screen 'quit|filter' && ! grep -qE -- "$1" out
}

# first_pool NAME
first_pool() {
    on_screen quit && sed -n 3p out | grep -q "^$1"
}

keys() {
    terminal send-keys "$@"
}

test_a_program_that_only_pools_is_watched_and_links_no_tasks() {
    TARN_TRACKER=1 start test_inspect_only_pools
    exits 0 tarn-top
    has out "$pid  test_inspect_on"
    lines out 2
    exits 0 tarn-top --once "$pid"
    grep -qE '^ +1 +0 .* numbers$' out || fail "no pool"
    nm "$(type -P test_inspect_only_pools)" >out
    has out tarn_tracker_start
    lacks out tarn_slot
    lacks out tarn_task_survey

    stop
    exits 0 tarn-top
    has err "nothing to watch"
    [[ ! -e $place/$pid ]] || fail "its socket is left"
}

test_what_cannot_be_watched_is_an_error() {
    TARN_TRACKER=perhaps start test_inspect_only_pools 2>complaint
    has complaint 'TARN_TRACKER is "perhaps"'
    [[ ! -e $place ]] || fail "it made its directory"
    for mode in --once --json; do
        exits 1 tarn-top $mode "$pid"
        has err "TARN_TRACKER=1"
        lines out 0
    done
    exits 1 tarn-top "$pid"
    has err "needs a terminal"
    view 100 10
    shows 'status 1'
    for arguments in --once "--json 12x" "--once --json 1" "1 2" 0 "--interval 0 1" --what; do
        # shellcheck disable=SC2086 # Several words.
        exits 2 tarn-top $arguments
    done
}

test_setuid_programs_refuse() {
    cp "$(type -P test_inspect_subject)" elevated
    chown 65534 elevated || exit 77
    chmod u+s elevated
    ! findmnt -n -o OPTIONS -T . | grep -q nosuid || exit 77
    ! grep -q '^NoNewPrivs:.1' /proc/self/status || exit 77
    ! nm elevated | grep '__[at]san_init' >/dev/null || exit 77
    TARN_TRACKER=1 exits 0 ./elevated 0 start
    has out "does not run in a setuid program"
    lines err 0
}

test_json_has_every_task() {
    TARN_TRACKER=1 start test_inspect_subject 10000
    tarn-top --json "$pid" >all.json
    exits 0 jq -e --argjson pid "$pid" '
        .process == $pid and (.tasks | length) == 20002 and .settings.TARN_MIN_IDLE == "8" and
        any(.pools[]; .name == "a\"b\\c\nd\u001b[31me\u202ef池g\ufffdh") and
        ((.tasks[] | select(.name == "promise")) as $promise |
         .tasks[] | select(.id == $promise.parent) | .name == "walk" and .line > 0 and .age >= 0)
        ' all.json
}

test_promtool_accepts_the_metrics() {
    test_inspect_subject 100000 metrics >metrics
    has metrics 'tarn_tasks{name="walk",state="waiting"} 100000'
    exits 0 promtool check metrics <metrics
    # Which promtool does not look for.
    exits 0 uniq -d <(sed 's/ [^ ]*$//' metrics | sort)
    lines out 0
}

test_the_http_server_has_metrics() {
    type -P http_server >/dev/null || exit 77
    timeout --foreground 60 http_server 0 >address &
    local server=$!
    soon grep -qE ':[0-9]+' address
    curl -sS --noproxy '*' -D head -o metrics "$(grep -oE '127.0.0.1:[0-9]+' address)/metrics" || true
    kill "$server"
    wait "$server"
    has head "Content-Type: text/plain; version=0.0.4"
    has metrics 'tarn_tasks{name="job",state="waiting"} 1'
    has metrics 'tarn_pool_in_use_objects{pool="buffers"'
    exits 0 promtool check metrics <metrics
}

test_pools_show_their_condition() {
    TARN_TRACKER=1 start test_inspect_subject 1000
    view 130 30
    shows '^steady +warm +0 +40 ░'
    shows '^cramped +ceiling .* [1-9][0-9]+ ▁'
    shows '^ebb +trimming'
    shows '^drip +leaking\? .* █+ .*▆▇'
    shows '^a"b\\c\\x0ad\\x1b\[31me\\xe2'
    shows 'TARN_START_CEILING=256'
    soon first_pool drip
    keys s s
    soon first_pool 'w'
    keys / R A m x BSpace Enter
    soon first_pool cramped
    soon off_screen steady
    keys Escape
    shows steady
    keys q
    shows 'status 0'
}

test_one_stuck_task_stands_out_and_so_does_a_stuck_loop() {
    # Under TSan, a snapshot of the full count can outlast the viewer's patience.
    local count=100000
    if [[ $(ldd "$(command -v test_inspect_subject)") == *libtsan* ]]; then count=10000; fi
    TARN_TRACKER=1 start test_inspect_subject $count
    view 110 24
    shows "$((2 * count + 2)) tasks"
    keys Tab
    shows "^ +$count .* wander  subject.c:[0-9]+  waits for walk"
    shows '^      1 .* ├ walk .* waits for promise'
    shows '^      1 .* │ └ promise'
    shows "^ +$((count - 1)) .* └ walk .* waits for phase"
    lacks out STUCK
    printf s >&3
    shows '^STUCK for [0-9]+s: loop '"$pid"
    shows 'running +think  subject.c'
    terminal capture-pane -p -e | grep 'waits for promise' | grep -q $'\e\\[33m' || fail "not marked"
    printf g >&3
    soon off_screen STUCK
    keys / p r o m Enter
    soon off_screen think
    has out wander
}

test_it_survives_resizes_a_pause_and_the_exit() {
    TARN_TRACKER=1 start test_inspect_subject 10
    view 40 6 LC_ALL=C
    shows '^POOL +STATUS +IN USE +IDLE *$'
    keys s s s s NPage NPage NPage NPage NPage
    shows '^wander'
    for size in "1 1" "7 2" "20 3" "300 90"; do
        terminal resize-window -x "${size% *}" -y "${size#* }"
        keys Tab Down
        sleep 0.2
    done
    shows '^steady +warm +0 +40 -+ .* 2560'
    kill -STOP "$pid"
    shows 'it does not answer'
    keys Tab
    shows 'STACK'
    kill -CONT "$pid"
    soon off_screen 'does not answer'
    stop
    shows 'it has exited'
    has out wander
    keys q
    shows 'status 0'
}

# answer FORMAT
answer() {
    # shellcheck disable=SC2059 # It holds escapes.
    printf "$1" >next
    mv next answer
}

test_answers_are_not_trusted() {
    mkdir -m 700 "$place"
    answer 'title \033]0;changed\007\233\n\0'
    start test_inspect_impostor "$place" answer
    exits 0 tarn-top --once "$pid"
    has out 'title \x1b]0;changed\x07\x9b'
    exits 1 tarn-top --json "$pid"
    has err "not a snapshot"
    answer '{"version":1,"pools":['
    exits 1 tarn-top --once "$pid"
    has err "broke off"
    lines out 0

    answer '{"version":1,"program":"\\u001b[2J%%n%%s","settings":{"a":1},"loops":[7,{"stuck":1e999}],
        "pools":[null,{"name":"\377x","in_use":1e999,"idle":-5,"peak":"x"},{"name":3},{"name":"池池","idle":1}],
        "stacks":[{"depth":1e9,"name":"deep"},{"depth":-1},{"depth":70,"line":1e300},[]]}\0'
    view 90 20
    shows '\\x1b\[2J%n%s'
    shows '^\\xffx .* 1\.0E +0 █'
    keys Tab
    shows ' deep'
    answer '[[[[\0'
    shows 'not a snapshot'
    keys q
    shows 'status 0'
}

"test_$1"
