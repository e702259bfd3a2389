/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeping the live table and its journal in step. Each function needs the instance's lock for
 * writing. A fault of the disk stops no change: it sets a mark that fails `status --check`, and the
 * journal catches up when it can.
 */
#pragma once

#include "bans/live.h"
#include "base/error.h"

/* Whether there is a journal. This alone needs no instance. */
bool saved_bans_exist(void);

/*
 * live_add() and live_del(), after a restore. The second ends the bans of limits too. The change is
 * on the disk when they return.
 */
int saved_bans_add(const struct instance *instance, const struct vec *bans,
		   struct live_tally *tally, struct error *error);
int saved_bans_del(const struct instance *instance, const struct vec *bans,
		   struct live_ended *ended, struct error *error);

enum restoring {
	RESTORE_ALLOWANCES, /* quick beside any number of bans */
	RESTORE_ALL,
};

/* Puts what the journal holds in force. It reads nothing if this instance has all of it already. */
int saved_bans_restore(const struct instance *instance, enum restoring what, struct error *error);

/*
 * For the timer. Restores, notes the new bans of limits, tidies the table, follows a clock that was
 * stepped, and compacts the journal if that pays. While nothing happens it writes nothing.
 */
int saved_bans_upkeep(const struct instance *instance, uint64_t history_ns, struct error *error);

/* Puts the bans that limits have made since into the journal. */
int saved_bans_note_limits(const struct instance *instance, struct error *error);

/* Tells the next boot, whose clock may be wrong, that this one lasted until now. */
int saved_bans_note_time(const struct instance *instance, struct error *error);
