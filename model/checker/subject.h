// The code under test: a module that holds the instrumented library and the scenarios.
#ifndef MODEL_SUBJECT_H
#define MODEL_SUBJECT_H

#include "model.h"

#include <span>
#include <string>
#include <vector>

namespace subject
{

// Once in a process.
void load(const std::string &path);

// All of its static variables.
std::span<char> data();

// The names of the scenarios in the module at `path`, which need not be loaded.
std::vector<std::string> scenarios(const std::string &path);
const model_scenario &scenario(const std::string &name);
void finish();

// Which threads have called each function since `forget_calls`, one bit a thread.
void note_call(const void *function, unsigned thread);
unsigned callers(const char *function);
void forget_calls();

// Prints the function and line of a return address.
void print_place(const void *pc);

} // namespace subject

#endif
