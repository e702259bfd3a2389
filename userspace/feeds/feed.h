/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A feed has an accepted copy, and may have a candidate. Fetching makes candidates; the caller
 * judges them, and accepts those that are good. One that is refused stays, so taking it later
 * costs no request.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "config/config.h"

enum feed_version {
	FEED_ACCEPTED,
	FEED_CANDIDATE,
};

struct fetch_request {
	bool due;		 /* feeds with no interval of their own have one of an hour */
	const struct vec *names; /* const char *: if there are any, fetch only these, and at once */
	/* May be NULL. Hears of each feed that was asked for and has nothing new, and why. */
	void (*tell)(const struct config_list *feed, const char *text);
};

/*
 * Fetches the enabled feeds side by side, with store_lock() held and the instance's lock not held.
 * Says and notes each failure, and then returns -1.
 */
int feeds_fetch(const struct config *config, const struct fetch_request *request,
		struct error *error);

bool feed_has(const struct config_list *feed, enum feed_version version);

/*
 * Fills an empty @list, named and set up as @feed says. An unprivileged process does the parsing.
 */
int feed_read(struct list *list, const struct config_list *feed, enum feed_version version,
	      bool force, struct error *error);

/* Makes the candidate the accepted copy. With @forced, that will be read as with --force. */
int feed_accept(const struct config_list *feed, bool forced, struct error *error);

/* When the content of any of its urls last changed, or 0 if there is none. */
time_t feed_changed(const struct config_list *feed, enum feed_version version);

/* Whether that was longer ago than its max-age. */
bool feed_is_expired(const struct config_list *feed, enum feed_version version);
