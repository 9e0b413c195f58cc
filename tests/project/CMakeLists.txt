# Tests of what a newcomer meets first: the manual, the package installer and the pack example.

# Sanitizers change nothing for these.
if(NOT TARN_SANITIZE)
    add_shell_tests(need "${PROJECT_SOURCE_DIR}/scripts/need")
    add_shell_tests(readme "${PROJECT_SOURCE_DIR}")
    add_shell_tests(msvc "${PROJECT_SOURCE_DIR}")

    add_executable(test_list_settings list_settings.c)
    target_include_directories(test_list_settings PRIVATE "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(test_list_settings PRIVATE tarn_static)
    tarn_program(test_list_settings)
    add_shell_tests(upkeep "${PROJECT_SOURCE_DIR}" $<TARGET_FILE:test_list_settings>)

    # `make routes` builds these its own way. As targets, they come under the lint.
    add_library(route_programs OBJECT EXCLUDE_FROM_ALL ../routes/program.c)
    target_link_libraries(route_programs PRIVATE tarn::tarn)
    tarn_program(route_programs)
    if(TARN_UV)
        target_sources(route_programs PRIVATE ../routes/on_libuv.c)
        target_link_libraries(route_programs PRIVATE tarn::uv)
    endif()
endif()

if(TARN_EXAMPLES)
    add_library(faulty_zstd MODULE faulty_zstd.c)
    tarn_program(faulty_zstd)
    target_link_libraries(faulty_zstd PRIVATE ${CMAKE_DL_LIBS})
    add_shell_tests(pack $<TARGET_FILE:pack> $<TARGET_FILE:faulty_zstd>)
endif()
