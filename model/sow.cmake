# Usage: cmake -DFROM=<project> -DTO=<directory> -P sow.cmake
# Copies the library, with every bug of seeds/ in it behind a switch, so one build serves all.
#
#   seed(SCENARIO BUG)                        starts one, which that scenario must catch
#   swap(FILE FUNCTION OLD NEW [AFTER TEXT])  replaces the function's first expression OLD by NEW
#   relax(FILE FUNCTION ORDER [AFTER TEXT])   makes its first memory_order_ORDER relaxed
cmake_minimum_required(VERSION 3.21)

file(GLOB_RECURSE files RELATIVE "${FROM}" "${FROM}/src/*.[ch]" "${FROM}/include/*.h")
foreach(file IN LISTS files)
    file(READ "${FROM}/${file}" text_of_${file})
endforeach()

set(number 0)
set(list "")

macro(seed scenario bug)
    math(EXPR number "${number} + 1")
    set(label "${scenario}.${bug}")
    string(APPEND list "${scenario} ${bug}\n")
endmacro()

# Moves `start` to the first `wanted` in `text` from there on, and sets `length`. Any run of spaces
# and line breaks matches any other.
function(advance wanted)
    string(REGEX REPLACE "[][+*?.()^$|\\]" "\\\\\\0" pattern "${wanted}")
    string(REPLACE " " "[ \n]+" pattern "${pattern}")
    math(EXPR left "${end} - ${start}")
    string(SUBSTRING "${text}" ${start} ${left} rest)
    if(NOT rest MATCHES "${pattern}")
        message(FATAL_ERROR "The seed ${label} no longer applies: ${name} in ${file} has no "
                            "'${wanted}'. Mend it in model/seeds.")
    endif()
    string(FIND "${rest}" "${CMAKE_MATCH_0}" offset)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR start "${start} + ${offset}")
    set(start ${start} PARENT_SCOPE)
    set(length ${length} PARENT_SCOPE)
endfunction()

function(swap file name old new)
    cmake_parse_arguments(PARSE_ARGV 4 "" "" AFTER "")
    set(text "${text_of_${file}}")
    if(NOT text MATCHES "\n[A-Za-z][^\n;(]*[ *]${name}\\([^;{]*\\)\n{")
        message(FATAL_ERROR "The seed ${label} no longer applies: ${file} does not define ${name}. "
                            "Mend it in model/seeds.")
    endif()
    string(FIND "${text}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR start "${start} + ${length}")
    string(SUBSTRING "${text}" ${start} -1 rest)
    string(FIND "${rest}" "\n}\n" length)
    math(EXPR end "${start} + ${length}")

    if(DEFINED _AFTER)
        advance("${_AFTER}")
        math(EXPR start "${start} + ${length}")
    endif()
    advance("${old}")
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${text}" 0 ${start} before)
    string(SUBSTRING "${text}" ${start} ${length} found)
    string(SUBSTRING "${text}" ${end} -1 after)
    set(text_of_${file} "${before}(!model_seeded(${number}) ? ${found} : ${new})${after}"
        PARENT_SCOPE)
endfunction()

macro(relax file name order)
    swap(${file} ${name} memory_order_${order} memory_order_relaxed ${ARGN})
endmacro()

file(GLOB layers "${CMAKE_CURRENT_LIST_DIR}/seeds/*.cmake")
foreach(layer IN LISTS layers)
    include("${layer}")
endforeach()

# Files that have not changed keep their times, and are not compiled again.
function(update path text)
    file(WRITE "${TO}/scratch" "${text}")
    get_filename_component(directory "${path}" DIRECTORY)
    file(MAKE_DIRECTORY "${directory}")
    file(COPY_FILE "${TO}/scratch" "${path}" ONLY_IF_DIFFERENT)
endfunction()

foreach(file IN LISTS files)
    update("${TO}/${file}" "${text_of_${file}}")
endforeach()
update("${TO}/switch.h" "_Bool model_seeded(unsigned seed);\n")
file(WRITE "${TO}/list" "${list}")
