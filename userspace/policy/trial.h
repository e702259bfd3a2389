/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * --try: a change that undoes itself unless it is confirmed. Its generation is in force, and the
 * pointer still names the one before. The image of that one stays pinned, so the undoing needs
 * neither the disk nor a build, and any later command can do it if the timer was killed.
 */
#pragma once

#include "base/error.h"
#include "kernel/slot.h"

/* Nanoseconds until the trial is undone; at least 1 while there is one, and 0 if there is none. */
uint64_t trial_time_left(const struct instance *instance);

/* Whether that time has run out, and nothing has undone the trial yet. */
bool trial_is_overdue(const struct instance *instance);

/*
 * Call it before the change. @link is an interface that the change newly attaches, or 0. During a
 * trial it sets a new deadline, and what will be restored stays what was last confirmed.
 */
int trial_begin(const struct instance *instance, uint64_t nanoseconds, uint32_t link,
		struct error *error);

/* Takes trial_begin() back after the change has failed. @deadline is that from before, or 0. */
void trial_withdraw(const struct instance *instance, uint64_t deadline, uint32_t link);

/* Forgets the deadline and the image from before. */
void trial_end(const struct instance *instance);

/* Confirms the generation in force, and ends the trial. */
int trial_keep(const struct instance *instance, struct error *error);

/* Brings back the confirmed policy, as a new generation that says @why, and ends the trial. */
int trial_undo(const struct instance *instance, const char *why, struct error *error);

/* instance_open() for a command that writes. It first undoes a trial that is overdue. */
int trial_open_settled(struct instance *instance, enum instance_access access, struct error *error);

/* The timer: returns once the trial is confirmed or undone. SIGTERM undoes it at once. */
int trial_wait(struct error *error);

/* How trial_begin() starts the timer: `bloomwall confirm --timer`. */
#define TRIAL_TIMER_OPTION "timer"
