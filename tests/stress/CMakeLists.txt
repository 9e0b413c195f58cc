file(GLOB parts CONFIGURE_DEPENDS parts/*.c)
tarn_test(stress_programs "programs.c;${parts}" tarn::tarn)

tarn_test(stress_faults faults.c tarn_static)
foreach(call tarn_os_thread_start tarn_os_barrier pthread_key_create pthread_setspecific
             socket listen eventfd)
    target_link_options(test_stress_faults PRIVATE LINKER:--wrap=${call})
endforeach()

# A sanitizer's own locks would be frozen too.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT TARN_SANITIZE)
    foreach(topic freezing takeover)
        tarn_test(stress_${topic} "stepped/${topic}.c;stepped/stepper.c" tarn_static)
    endforeach()
    target_include_directories(test_stress_freezing PRIVATE "${tarn_SOURCE_DIR}/src")
endif()
