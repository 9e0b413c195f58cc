tarn_test(game_world world.c game_world)
if(TARGET game)
    add_shell_tests(game $<TARGET_FILE:game>)
endif()
