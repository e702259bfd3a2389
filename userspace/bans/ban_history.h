/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the journal tells of bans and allowances, ended ones too. Reading it needs no lock. */
#pragma once

#include "bans/ban.h"
#include "base/error.h"

/* Its times are seconds since 1970. */
struct ban_event {
	int64_t time;
	const char *user; /* these two are empty if unknown */
	const char *command;
	uint32_t batch; /* the same for the events of one change */
	struct ban ban;
	bool removed;  /* if not, the event added or changed it */
	int64_t until; /* its planned end; 0 for never, or if removed */
	bool in_force; /* still, as this event left it */
};

struct ban_query {
	const struct entry *overlaps; /* only those whose sources overlap its own; or NULL */
	int64_t since;
	uint64_t history_ns; /* what ended longer ago than this is left out */
};

/* Visits the newest first. An event's strings last only for its visit. */
int ban_history_read(const struct ban_query *query,
		     void (*visit)(const struct ban_event *event, void *context), void *context,
		     struct error *error);
