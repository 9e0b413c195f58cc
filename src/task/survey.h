// The task layer's side of a snapshot.
#ifndef TARN_TASK_SURVEY_H
#define TARN_TASK_SURVEY_H

#include "base/survey.h"

extern const struct tarn_survey tarn_task_survey;

#endif
