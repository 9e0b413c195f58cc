#!/bin/bash
# Usage: upkeep.sh CASE SOURCE_DIR LIST_SETTINGS
# What must be kept in step with the code, and the check of its layers.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
root=$2
list_settings=$3

test_the_settings_page_has_each_setting_and_its_default() {
    exits 0 env -i "$list_settings"
    # A variable that is read by itself is a switch that starts off.
    grep -rhoP 'getenv\("\KTARN_\w+' "$root/src" | sed 's/$/ off/' >>out
    awk -F '[ |`]+' '/^\| `/ { print $2, $3 }' "$root/docs/settings.md" | sort >page
    sort out | diff - page >err || fail "the library (<) and docs/settings.md (>) differ"
}

test_the_changelog_starts_with_this_version() {
    [[ $(grep -m 1 '^## [0-9]' "$root/CHANGELOG.md") == "## $("$root/scripts/version")" ]] ||
        fail "CHANGELOG.md lacks this version"
}

# including STATUS FOLDER HEADER
including() {
    rm -rf tree
    mkdir -p tree/{src,adapters,tools,examples} "tree/$2"
    echo "#include $3" >"tree/$2/file.c"
    exits "$1" "$root/scripts/layers" tree
    (($1 == 0)) || has err "$2/file.c:1: "
}

test_layers_include_only_earlier_ones() {
    including 0 src/task '"pool/pool.h"'
    including 0 src/task '"task/core.h"'
    including 0 tools/viewer '<tarn/tarn.h>'
    including 1 src/pool '"task/core.h"'
    including 1 src/base '<tarn/task.h>'
    including 1 src/task '<tarn/tarn.h>'
    including 1 src/base '"../pool/pool.h"'
    including 1 src/unknown '"base/os.h"'
    including 1 adapters/uv '"base/os.h"'
    including 1 examples/game '<tarn/detail/core.h>'
}

"test_$1"
