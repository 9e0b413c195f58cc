# Tests of what a newcomer meets first: the README, the package installer and the pack example.

# Sanitizers change nothing for these.
if(NOT TARN_SANITIZE)
    add_shell_tests(need "${PROJECT_SOURCE_DIR}/scripts/need")
    add_shell_tests(readme "${PROJECT_SOURCE_DIR}")
endif()

if(TARN_EXAMPLES)
    add_library(faulty_zstd MODULE faulty_zstd.c)
    tarn_program(faulty_zstd)
    target_link_libraries(faulty_zstd PRIVATE ${CMAKE_DL_LIBS})
    add_shell_tests(pack $<TARGET_FILE:pack> $<TARGET_FILE:faulty_zstd>)
endif()
