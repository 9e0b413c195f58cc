#!/bin/bash
# Usage: routes.sh CASE BUILD_DIR
# Each case takes tarn into a project outside the checkout, by one route. They share the builds in
# BUILD_DIR, so they run one at a time.
# shellcheck source-path=SCRIPTDIR
here=$(realpath "$(dirname "$0")")
source "$here/../project/harness.sh"
source "$here/../project/consumer.sh"
root=$(realpath "$here/../..")
builds=$2
version=$("$root/scripts/version")
soname=libtarn.so.${version%.*}
unset MAKEFLAGS LD_LIBRARY_PATH
cp "$here/program.c" main.c
cp "$here/on_libuv.c" .

unoptimised=(-DCMAKE_BUILD_TYPE=None -DTARN_EXAMPLES=OFF)

# Leaves the shared build and the .deb in $package.
package=$builds/package
make_package() {
    exits 0 make -C "$root" package BUILD="$builds" CMAKE_ARGS="${unoptimised[*]}"
}

# unpack_source FOLDER
unpack_source() {
    exits 0 make -C "$root" archive BUILD="$builds"
    mkdir -p "$1"
    tar -xf "$package/tarn-$version.tar.gz" -C "$1" --strip-components=1
}

# install_as static|shared installs into ./prefix.
install_as() {
    local build=$package
    if [[ $1 == shared ]]; then
        make_package
    else
        build=$builds/static
        exits 0 cmake -S "$root" -B "$build" -G Ninja "${unoptimised[@]}" -DTARN_TESTS=OFF
        exits 0 cmake --build "$build"
    fi
    exits 0 cmake --install "$build" --prefix "$PWD/prefix"
    use_prefix prefix
}

use_prefix() {
    prefix=$PWD/$1
    lib=$(dirname "$(find "$prefix" -name pkgconfig)")
    export PKG_CONFIG_PATH=$lib/pkgconfig
}

runs() {
    exits 0 "$@"
    [[ $(<out) == "$version" ]] || fail "$* did not print $version"
}

# links static|shared PROGRAM
links() {
    exits 0 readelf -d "$2"
    if [[ $1 == shared ]]; then has out "[$soname]"; else lacks out libtarn; fi
}

# with_pkg_config PACKAGE COMPILER ARGUMENT... builds ./program.
with_pkg_config() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$1")
    exits 0 "${@:2}" "${strict[@]}" -o program "${flags[@]}" -Wl,-rpath,"$lib"
}

# finds static|shared
finds() {
    rm -rf build
    cmake_project -DCMAKE_PREFIX_PATH="$prefix" <<END
find_package(tarn $version EXACT REQUIRED uv)
target_link_libraries(game PRIVATE tarn::tarn)
add_executable(on_libuv on_libuv.c)
target_link_libraries(on_libuv PRIVATE tarn::uv)
END
    has build/CMakeCache.txt "tarn_DIR:PATH=$lib/"
    links "$1" build/game
    runs build/game
    runs build/on_libuv

    runs pkg-config --modversion tarn
    with_pkg_config tarn cc -std=c11 main.c
    links "$1" program
    runs ./program
    with_pkg_config tarn-uv cc on_libuv.c
    runs ./program
    exits 0 "$prefix/bin/tarn-top" --help
}

# installs_and_moves static|shared
installs_and_moves() {
    install_as "$1"
    finds "$1"
    ! grep -rIF -e "$root/" -e "$builds/" -e "$prefix" prefix || fail "it names a fixed path"
    mv prefix moved
    use_prefix moved
    finds "$1"
}

test_installed_static() {
    installs_and_moves static
}

test_installed_shared() {
    installs_and_moves shared
}

test_find_package_refuses_what_is_not_there() {
    install_as static
    rm "$lib"/cmake/tarn/uv-*
    cmake_project -DCMAKE_PREFIX_PATH="$prefix" <<END
find_package(tarn \${wanted} REQUIRED \${components})
target_link_libraries(game PRIVATE tarn::tarn)
END
    runs build/game
    exits 1 cmake -B build -Dcomponents=uv
    has err "The component uv is missing"
    exits 1 cmake -B build -Dcomponents= -Dwanted=0.0
    has err "compatible"
}

test_deb() {
    make_package
    local deb=("$package/tarn_${version}_"*.deb)
    runs dpkg-deb --field "${deb[0]}" Version
    exits 0 dpkg-deb --field "${deb[0]}" Depends
    has out libuv1
    has out libncursesw
    exits 0 dpkg-deb --extract "${deb[0]}" system
    use_prefix system/usr
    finds shared
    cmp "$prefix/share/tarn/gdb/tarn.py" "$root/tools/gdb/tarn.py"
}

# exports LIBRARY HEADER PREFIX: it exports what the header declares under the prefix, and no more.
exports() {
    exits 0 clang -x c -fsyntax-only -Xclang -ast-dump=json -I"$prefix/include" "$prefix/include/$2"
    jq -r '.inner[] | select((.kind == "FunctionDecl" or .kind == "VarDecl")
                             and .storageClass != "static") | .name' out |
        grep "^$3" | sort -u >declared
    nm -D --defined-only --format=just-symbols "$1" | sort | diff declared - >err ||
        fail "the headers (<) and $1 (>) differ"
}

# is_the_shared_library FILE
is_the_shared_library() {
    exits 0 readelf -d "$1"
    has out "soname: [$soname]"
    has out NODELETE
    exports "$1" tarn/tarn.h tarn_
}

test_soname_and_exports() {
    install_as shared
    is_the_shared_library "$lib/libtarn.so"
    exports "$lib/libtarn_uv.so.${version%.*}" tarn/uv.h tarn_uv_
}

test_cplusplus() {
    install_as shared
    cp main.c main.cpp
    for compiler in g++ clang++; do
        with_pkg_config tarn $compiler -std=c++20 main.cpp
        runs ./program
    done
}

test_python() {
    install_as shared
    runs python3 "$here/program.py" "$lib/$soname"
}

test_examples_in_the_guides() {
    install_as static
    local page count n
    for page in "$root"/README.md "$root"/docs/{pools,tasks,settings}.md; do
        count=$(grep -c '^```c$' "$page") || fail "$page has no example"
        for ((n = 1; n <= count; n++)); do
            local example=${page##*/}.$n.c
            block "$page" c $n >"$example"
            with_pkg_config tarn cc -std=c11 "$example"
            mv program "$example.out"
            exits 0 timeout 60 "./$example.out"
        done
    done
}

# renders PAGE WORD... checks that a man page is sound, and has each word.
renders() {
    exits 0 groff -man -ww -Tascii -P-cbou -rHY=0 "$prefix/share/man/$1"
    lines err 0
    lacks out '`'
    for word in "${@:2}"; do
        has out "$word"
    done
}

test_man_pages() {
    install_as static
    local words
    mapfile -t words < <(grep -rhoP '"\KTARN_\w+(?=")' "$root/src"; ls "$prefix"/include/tarn/*.h)
    renders man3/tarn.3 "$version" "${words[@]#"$prefix/include/"}"
    mapfile -t words < <("$prefix/bin/tarn-top" --help | grep -oP -- '--\w+')
    renders man1/tarn-top.1 "${words[@]}" "leaking?"
}

# The README's test takes this route to the static library.
test_add_subdirectory() {
    unpack_source tarn
    cmake_project -DBUILD_SHARED_LIBS=ON <<END
add_subdirectory(tarn)
target_link_libraries(game PRIVATE tarn::tarn)
END
    links shared build/game
    runs build/game
    nothing_leaks

    exits 0 cmake -B build -DTARN_INSTALL=ON
    exits 0 cmake --build build
    exits 0 cmake --install build --prefix "$PWD/prefix"
    use_prefix prefix
    is_the_shared_library "$lib/$soname"
}

test_fetch_content() {
    unpack_source origin
    git -C origin init -q -b main
    git -C origin add .
    git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Import
    cmake_project <<END
include(FetchContent)
FetchContent_Declare(tarn GIT_REPOSITORY "file://$PWD/origin" GIT_TAG main)
FetchContent_MakeAvailable(tarn)
target_link_libraries(game PRIVATE tarn::tarn)
END
    links static build/game
    runs build/game
    nothing_leaks
}

test_meson() {
    install_as static # For the headers that the exports are compared with.
    unpack_source subprojects/tarn
    cat >meson.build <<END
project('game', 'c', default_options: ['c_std=c11', 'warning_level=3', 'werror=true'])
executable('game', 'main.c', dependencies: dependency('tarn', version: '$version', fallback: 'tarn'))
END
    exits 0 meson setup build --buildtype=plain --force-fallback-for=tarn
    exits 0 ninja -C build
    links static build/game
    runs build/game

    exits 0 meson configure build -Dtarn:default_library=shared
    exits 0 ninja -C build
    links shared build/game
    runs build/game
    is_the_shared_library build/subprojects/tarn/libtarn.so
}

test_two_files() {
    exits 0 "$root/scripts/amalgamate" .
    for compiler in gcc clang; do
        exits 0 $compiler -std=c11 "${strict[@]}" -DTWO_FILES -pthread main.c tarn.c -o program
        runs ./program
    done

    # Two static variables of one name and type would become one there, without a warning.
    install_as static
    nm "$lib/libtarn.a" | awk '$2 ~ /^[bdr]$/ && $3 !~ /\./ { print $3 }' | sort | uniq -d >out
    lines out 0
}

# The black-box tests, in a copy of the source where the two files have replaced the library.
test_two_files_pass_the_tests() {
    unpack_source copy
    cd copy
    exits 0 scripts/amalgamate both
    find src -name '*.c' -delete
    mv both src
    find include -name '*.h' ! -name version.h | while read -r header; do
        echo '#include "'"$PWD"'/src/both/tarn.h"' >"$header"
    done
    # Optimised, since here the compiler can inline across what were separate files.
    echo 'target_compile_options(tarn PRIVATE -O2)' >>CMakeLists.txt

    local tests
    mapfile -t tests < <(find tests/{pool,task,sync,inspect,checked} -type f |
        sed -nE 's,^tests/(\w+)/(linux/)?(\w+)\.c(pp)?$,\1_\3,p')
    exits 0 cmake -B build -G Ninja "${unoptimised[@]}" -DTARN_{UV,TOOLS}=OFF -DTARN_WERROR=ON
    exits 0 cmake --build build --target "${tests[@]/#/test_}"
    exits 0 ctest --test-dir build --output-on-failure --no-tests=error --timeout 300 -j "$(nproc)" \
        -R "^($(IFS='|' && echo "${tests[*]}"))\$"
    has out "0 tests failed out of ${#tests[@]}"
}

"test_$1"
