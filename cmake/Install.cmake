# What `cmake --install` installs. Nothing in it names the prefix, so the prefix may move.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tarn")

# For the .pc files, which find the rest from their own place.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

# tarn_install_library(<target> <name after tarn::> <folder of headers> <template of its .pc>)
function(tarn_install_library target name headers pc)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT ${target} NAMESPACE tarn:: FILE ${name}-targets.cmake
            DESTINATION "${package_dir}")
    install(DIRECTORY ${headers}/tarn TYPE INCLUDE)
    configure_file(cmake/${pc}.in ${pc} @ONLY)
    install(FILES "${tarn_BINARY_DIR}/${pc}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# Lets an installed file in <folder> find the shared library.
function(tarn_install_rpath target folder)
    file(RELATIVE_PATH to_lib "${folder}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    if(TARN_SHARED AND APPLE)
        set_target_properties(${target} PROPERTIES INSTALL_RPATH "@loader_path/${to_lib}")
    elseif(TARN_SHARED)
        set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")
    endif()
endfunction()

# Only one kind of library is installed, so a static one's needs are given without --static too.
set(pc_cflags "")
set(pc_libs "")
if(WIN32 AND TARN_SHARED)
    set(pc_cflags -DTARN_DLL)
elseif(WIN32)
    set(pc_libs -lsynchronization)
elseif(NOT TARN_SHARED)
    list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl)
    set(pc_libs "-pthread ${dl}")
endif()

tarn_install_library(tarn tarn include tarn.pc)
write_basic_package_version_file(tarn-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tarn-config.cmake "${tarn_BINARY_DIR}/tarn-config-version.cmake"
        DESTINATION "${package_dir}")

if(TARN_UV)
    tarn_install_rpath(tarn_uv "${CMAKE_INSTALL_FULL_LIBDIR}")
    tarn_install_library(tarn_uv uv adapters/uv/include tarn-uv.pc)
endif()

include(cmake/Man.cmake)
tarn_install_man(tarn 3 settings.md)

if(TARGET tarn-top)
    tarn_install_rpath(tarn-top "${CMAKE_INSTALL_FULL_BINDIR}")
    install(TARGETS tarn-top)
    tarn_install_man(tarn-top 1 tracker.md)
endif()

install(FILES tools/gdb/tarn.py DESTINATION "${CMAKE_INSTALL_DATADIR}/tarn/gdb")
install(FILES LICENSE CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/tarn")
