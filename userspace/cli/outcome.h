/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --json and -q, which each command that changes something takes. Both mute report(). */
#pragma once

#include <stdbool.h>

/* Declares the two. */
void options_outcome(void);

/*
 * Under --json, opens the object with "changed" and "error", and returns true: the caller may then
 * add members. @result is 0, or -1 with the cause in terminal.cause.
 */
bool outcome_begin(bool changed, int result);

/* Closes the object, and returns the exit status. */
int outcome_end(int result);

/* Both, for a command that adds no members. */
int outcome_finish(bool changed, int result);
