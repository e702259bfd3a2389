/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * --try: a change that undoes itself unless it is confirmed. All that the undoing needs is pinned,
 * so any later command can finish it if the timer was killed.
 */
#pragma once

#include "kernel/slot.h"

/* Nanoseconds until the trial is undone; at least 1 while there is one, and 0 if there is none. */
uint64_t trial_time_left(const struct instance *instance);

/*
 * Call it before the change. @link is an interface that the change newly attaches, or 0. During a
 * trial it sets a new deadline, and what will be restored stays what was last confirmed.
 */
int trial_begin(const struct instance *instance, uint64_t nanoseconds, uint32_t link);

/* Takes trial_begin() back after the change has failed. @deadline is that from before, or 0. */
void trial_withdraw(const struct instance *instance, uint64_t deadline, uint32_t link);

/* Goes on with another instance's trial. Its timer is the caller's to start. */
int trial_inherit(const struct instance *instance, const struct mapped *prior, uint64_t deadline,
		  uint64_t netns, const uint32_t links[BW_TRIAL_LINKS]);
int trial_start_timer(void);

void trial_confirm(const struct instance *instance);
int trial_undo(const struct instance *instance);

/* The image that undoing would bring back; none if there is no trial. */
int trial_open_prior(const struct instance *instance, struct mapped *prior);

/* instance_open() for a command that writes. It first undoes a trial that is overdue. */
int trial_open_settled(struct instance *instance, enum instance_access access);

/* The timer: returns once the trial is confirmed or undone. SIGTERM undoes it at once. */
int trial_wait(void);

/* How trial_begin() starts the timer: `bloomwall confirm --timer`. */
#define TRIAL_TIMER_OPTION "timer"
