// What the library itself needs of the settings.
#ifndef TARN_BASE_SETTINGS_H
#define TARN_BASE_SETTINGS_H

#include <tarn/config.h>

enum { TARN_SETTING_TEXT = 32 };

// Writes a setting's value as its variable takes it, into TARN_SETTING_TEXT bytes. Returns the
// variable's name, or NULL past the last one.
const char *tarn_setting_show(const tarn_settings *settings, size_t index, char *text);

// Sets the barrier up if the settings allow it, and returns whether there is one. That takes
// milliseconds once a second thread exists, so it comes before a thread starts, and before a trim.
bool tarn_barrier_prepare(void);

#endif
