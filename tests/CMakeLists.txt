# Each file in a suite's folder is one program and one test: pool/trim.c is bin/test_pool_trim,
# which takes the names of cases as arguments. Those under linux/ need that system, and those
# under internal/ may include the headers of src/.

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()

# It links no build of the library, so that each program can choose one.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
if(NOT UNIX)
    list(FILTER support EXCLUDE REGEX "/child\\.c$")
endif()
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . "${tarn_SOURCE_DIR}/include")
tarn_program(test_support)

if(TARN_SHARED)
    tarn_add_library(tarn_static STATIC)
else()
    add_library(tarn_static ALIAS tarn)
endif()

function(tarn_test name source library)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE test_support ${library})
    tarn_program(test_${name})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

function(tarn_suite suite)
    set(patterns ${suite}/*.c)
    if(CMAKE_CXX_COMPILER)
        list(APPEND patterns ${suite}/*.cpp)
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        list(APPEND patterns ${suite}/linux/*.c)
    endif()
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    foreach(source IN LISTS sources)
        get_filename_component(topic ${source} NAME_WE)
        tarn_test(${suite}_${topic} ${source} tarn::tarn)
    endforeach()

    file(GLOB sources CONFIGURE_DEPENDS ${suite}/internal/*.c)
    foreach(source IN LISTS sources)
        get_filename_component(topic ${source} NAME_WE)
        tarn_test(${suite}_${topic} ${source} tarn_static)
        target_include_directories(test_${suite}_${topic} PRIVATE "${tarn_SOURCE_DIR}/src")
    endforeach()
endfunction()

# Adds a test for each function test_<case> in <script>.sh, which gets the remaining arguments.
function(add_shell_tests script)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.sh)
    file(STRINGS ${script}.sh cases REGEX "^test_")
    list(TRANSFORM cases REPLACE "^test_([a-z_]+).*" "\\1")
    get_filename_component(name ${script} NAME)
    foreach(case ${cases})
        add_test(NAME ${name}.${case}
                 COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" ${case} ${ARGN})
    endforeach()
endfunction()

tarn_suite(pool)
include(pool/parts/parts.cmake)
tarn_suite(task)
include(task/parts/parts.cmake)
add_subdirectory(project)
if(TARN_UV AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(uv)
endif()
