# shellcheck shell=bash
# Sourced after harness.sh, by the tests that build a user's program.

strict=(-Wall -Wextra -pedantic -Werror)

# block PAGE LANGUAGE [N] prints a page's first block of code in that language, or its Nth.
block() {
    awk -v fence="\`\`\`$2" -v n="${3:-1}" \
        'on && /^```/ { exit } on; $0 == fence && !--n { on = 1 }' "$1"
}

# cmake_project ARGUMENT... builds main.c as build/game. Standard input has the lines of CMake that
# link it.
cmake_project() {
    {
        echo 'cmake_minimum_required(VERSION 3.21)'
        echo 'project(game C)'
        echo 'add_executable(game main.c)'
        echo "target_compile_options(game PRIVATE -std=c11 ${strict[*]})"
        cat
    } >CMakeLists.txt
    exits 0 env -u CFLAGS -u CMAKE_BUILD_TYPE cmake -B build -G Ninja "$@"
    exits 0 cmake --build build
}

# Of such a project, which has tarn's source inside it.
nothing_leaks() {
    exits 0 ninja -C build -t commands CMakeFiles/game.dir/main.c.o
    for flag in " -D" " -O" " -f" " -m" " -Wconversion" "/src "; do
        lacks out "$flag"
    done
    exits 0 ninja -C build -t targets all
    [[ $(grep -oP 'CMakeFiles/\K[^/]+(?=\.dir/)' out | sort -u | xargs) == "game tarn" ]] ||
        fail "it has other targets than game and tarn"
    ! grep -E '^(test|package):' out || fail "it has gained a command"
    exits 0 cmake --install build --prefix installed
    [[ ! -e installed ]] || fail "installing it installs tarn"
}
