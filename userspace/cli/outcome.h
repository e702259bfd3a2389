/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --json and -q, which each command that changes something takes. Both mute report(). */
#pragma once

#include <argp.h>
#include <stdbool.h>

/* An argp child with no input, and the children of a command that has no other. */
extern const struct argp outcome_argp;
extern const struct argp_child outcome_children[];

/*
 * Under --json, opens the object with "changed" and "error", and returns true: the caller may then
 * add members. @result is 0, or -1 with the cause in terminal.cause.
 */
bool outcome_begin(bool changed, int result);

/* Closes the object, and returns the exit status. */
int outcome_end(int result);

/* Both, for a command that adds no members. */
int outcome_finish(bool changed, int result);
