file(GLOB parts CONFIGURE_DEPENDS parts/*.c)
tarn_test(stress_programs "programs.c;${parts}" tarn::tarn)
