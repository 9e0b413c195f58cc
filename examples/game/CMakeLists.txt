# Everything but the window, so that the tests can look inside a running game.
add_library(game_world STATIC creature.c map.c scripts.c world.c)
target_include_directories(game_world PUBLIC .)
target_link_libraries(game_world PUBLIC tarn::tarn m)
tarn_program(game_world)

# `make run` builds only pack, and so does not install SDL.
pkg_check_modules(sdl QUIET IMPORTED_TARGET sdl2 SDL2_gfx)
if(NOT sdl_FOUND)
    message(STATUS "Leaving out the game, which needs SDL2 and SDL2_gfx")
    return()
endif()

add_executable(game main.c headless.c panel.c view.c window.c)
target_link_libraries(game PRIVATE counted_heap game_world PkgConfig::sdl)
tarn_program(game)
