// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/decisions.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "report/terminal.h"

#define PAUSE_MILLISECONDS 1000

struct decision {
	struct ban ban; /* it owns its note */
	size_t order;
};

struct decisions {
	struct vec all; /* struct decision */
	size_t settled; /* how many there were after decisions_settle() */
};

static void decisions_free(struct decisions *held)
{
	struct decision *decision;

	vec_for_each(decision, &held->all)
		free((char *)decision->ban.note);
	vec_free(&held->all);
}

static int compare_decisions(const void *left, const void *right)
{
	const struct decision *a = left, *b = right;

	return ban_compare(&a->ban, &b->ban) ?: (a->order > b->order) - (a->order < b->order);
}

/* Leaves one decision for each address that is banned: the longest since its last deletion. */
static void decisions_settle(struct decisions *held)
{
	struct decision *all = held->all.items;
	size_t kept = 0;

	if (!all)
		return;
	qsort(all, held->all.count, sizeof(*all), compare_decisions);
	for (size_t i = 0; i < held->all.count; i++) {
		struct ban ban = all[i].ban;

		if (kept && !ban_compare(&all[kept - 1].ban, &ban)) {
			kept--;
			if (!ban.replaces && all[kept].ban.until > ban.until)
				ban.until = all[kept].ban.until;
			free((char *)all[kept].ban.note);
		}
		if (bw_in_force(ban.until))
			all[kept++] = (struct decision){ ban, 0 };
		else
			free((char *)ban.note);
	}
	held->settled = held->all.count = kept;
}

static void decisions_add(struct decisions *held, struct ban ban)
{
	const size_t order = held->all.count + 1;

	ban.note = must(strdup(ban.note));
	*vec_push(&held->all, struct decision) = (struct decision){ ban, order };
	if (held->all.count > 2 * held->settled)
		decisions_settle(held);
}

/* A bouncer that restarts its adapter does not repeat what it told the one before. */
static int decisions_inherit(struct decisions *held, const char *owner)
{
	AUTO_SLOTS struct slots slots = { 0 };
	struct ban ban;

	if (live_open(&slots, &terminal))
		return -1;
	for (uint32_t at = 0; live_table_next(slots.map[BW_SLOT_LIVE].base, &at, &ban);) {
		if (ban.list != BW_LIVE_BAN || strcmp(ban.owner, owner) != 0)
			continue;
		if (ban_has_host(&ban))
			ban.entry.src = (struct bw_span){ ban.host, ban.host };
		ban.host = (struct bw_addr){ { 0 } };
		ban.owner = owner;
		decisions_add(held, ban);
	}
	return 0;
}

static int decisions_impose(struct decisions *held, struct live_change *change, const char *owner)
{
	AUTO_VEC struct vec entries = { 0 };
	struct decision *decision;

	decisions_settle(held);
	vec_for_each(decision, &held->all) {
		struct ban *entry = vec_push(&entries, struct ban);

		*entry = decision->ban;
		entry->replaces = true;
	}
	return live_change_set_owner(change, owner, &entries);
}

/* It is another number for each instance, and 0 while there is none. */
static ino_t instance_identity(void)
{
	AUTO_FREE char *path = instance_pin(BW_PIN_STATE);
	struct stat pin;

	return stat(path, &pin) ? 0 : pin.st_ino;
}

/*
 * No ban is ended before the first line has come. A bouncer that cannot reach its server is just as
 * silent as one whose server has no decisions.
 */
int decisions_follow(struct live_change *change, struct ban_stream *input, bool is_new)
{
	struct decisions held __attribute__((cleanup(decisions_free))) = { 0 };
	struct pollfd stream = { .fd = input->fd, .events = POLLIN };
	const char *owner = input->defaults.owner;
	AUTO_VEC struct vec entries = { 0 };
	ino_t filter = instance_identity();
	int result = 0, more = 1;
	const struct ban *entry;

	if (!is_new && filter)
		result = decisions_inherit(&held, owner);
	while (more > 0) {
		const bool pauses = !input->ended && !poll(&stream, 1, PAUSE_MILLISECONDS);
		const ino_t now = instance_identity();

		if (is_new ? pauses && input->line : now != filter) {
			if (now && decisions_impose(&held, change, owner))
				result = -1;
			filter = now;
			is_new = false;
		}
		if (pauses)
			continue;
		more = ban_stream_read(input, &entries, &terminal);
		vec_for_each(entry, &entries)
			decisions_add(&held, *entry);
		if (more > 0 && entries.count && live_change_add(change, &entries))
			result = -1;
	}
	return more < 0 || input->bad_lines ? -1 : result;
}
