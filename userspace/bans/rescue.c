// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/rescue.h"

#include "bans/saved_bans.h"
#include "host/lockout.h"
#include "host/spared.h"

#define RESCUE_OWNER "spared"

struct ban_state {
	bool is_banned; /* by a ban that `add` would now refuse, and by none that was forced */
	bool is_allowed;
};

static struct ban_state ban_state_of(const union bw_line *table, const struct entry *host)
{
	AUTO_VEC struct vec bans = { 0 };
	struct ban_state ban_state = { 0 };
	const struct ban *ban;
	bool is_forced = false;

	live_table_search(table, &host->src, host->family, &bans);
	vec_for_each(ban, &bans) {
		if (ban->list == BW_LIVE_ALLOW) {
			ban_state.is_allowed |= !ban->entry.scope.protocol;
		} else if (!lockout_goes_by_ports(&ban->entry)) {
			ban_state.is_banned = true;
			is_forced |= ban->forced;
		}
	}
	ban_state.is_banned &= !is_forced;
	return ban_state;
}

static void find_cut_off(const union bw_line *table, const struct allowances *needed,
			 struct allowances *cut_off)
{
	const struct allowance *host;

	vec_for_each(host, &needed->items) {
		const struct ban_state ban_state = ban_state_of(table, &host->entry);
		const char *reason = allowance_source(needed, host);

		/* Bans are on sources, and nothing comes from a broadcast address. */
		if (ban_state.is_banned && !ban_state.is_allowed &&
		    strcmp(reason, BROADCAST_ADDRESS) != 0)
			allowances_add(cut_off, host, reason);
	}
}

static struct ban allowance_for(const struct entry *host, const char *reason)
{
	struct ban allowance = ban_of(*host, BW_LIVE_ALLOW, BW_FOREVER);

	allowance.owner = RESCUE_OWNER;
	allowance.note = reason;
	allowance.since = time(NULL);
	return allowance;
}

/* While no network is up, nobody can tell what it will need. */
static void find_needless(const union bw_line *table, const struct allowances *needed,
			  struct vec *changes)
{
	struct ban ban;

	if (!spared_has_own_address(needed) || !live_table_count(table, BW_LIVE_ALLOW))
		return;
	for (uint32_t at = 0; live_table_next(table, &at, &ban);) {
		if (ban.list != BW_LIVE_ALLOW || strcmp(ban.owner, RESCUE_OWNER) != 0 ||
		    (allowances_inside(needed, &ban.entry) &&
		     ban_state_of(table, &ban.entry).is_banned))
			continue;
		ban = allowance_for(&ban.entry, "");
		ban_make_lift(&ban);
		*vec_push(changes, struct ban) = ban;
	}
}

struct rescue {
	struct instance instance;
	struct mapped table;
	struct allowances needed;
};

static void rescue_close(struct rescue *rescue)
{
	allowances_free(&rescue->needed);
	mapped_close(&rescue->table);
	instance_close(&rescue->instance);
}

#define AUTO_RESCUE __attribute__((cleanup(rescue_close)))

/* With an empty table, it saves looking for the hosts that are needed. */
static int rescue_open(struct rescue *rescue, enum instance_access access, struct error *error)
{
	const int opened = instance_try_open(&rescue->instance, access, error);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	if (slot_open(&rescue->instance, BW_SLOT_LIVE, &rescue->table, error))
		return -1;
	if (!live_table_count(rescue->table.base, BW_LIVE_BAN) &&
	    !live_table_count(rescue->table.base, BW_LIVE_ALLOW))
		return 0;
	return spared_find(&rescue->needed, error);
}

int rescue_find(struct allowances *cut_off, struct error *error)
{
	AUTO_RESCUE struct rescue rescue = { 0 };

	if (rescue_open(&rescue, INSTANCE_READ, error))
		return -1;
	find_cut_off(rescue.table.base, &rescue.needed, cut_off);
	return 0;
}

int rescue_sync(bool *changed, struct error *error)
{
	AUTO_ALLOWANCES struct allowances cut_off = { 0 };
	AUTO_RESCUE struct rescue rescue = { 0 };
	AUTO_VEC struct vec changes = { 0 };
	const struct allowance *host;

	if (rescue_open(&rescue, INSTANCE_WRITE, error))
		return -1;
	find_cut_off(rescue.table.base, &rescue.needed, &cut_off);
	vec_for_each(host, &cut_off.items) {
		const char *reason = allowance_source(&cut_off, host);

		error_warn(error, "%s is banned, and is now %s; it is allowed while that lasts",
			   entry_format(&host->entry).text, reason);
		*vec_push(&changes, struct ban) = allowance_for(&host->entry, reason);
	}
	find_needless(rescue.table.base, &rescue.needed, &changes);
	if (!changes.count)
		return 0;
	*changed = true;
	return saved_bans_add(&rescue.instance, &changes, &(struct live_tally){ 0 }, error);
}
