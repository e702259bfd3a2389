// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/rescue.h"

#include "bans/saved_bans.h"
#include "base/error.h"
#include "host/lockout.h"
#include "host/spared.h"

#define RESCUE_OWNER "spared"

struct plight {
	bool is_banned; /* by a ban that `add` would now refuse, and by none that was forced */
	bool is_allowed;
};

static struct plight plight_of(const union bw_line *table, const struct entry *host)
{
	AUTO_VEC struct vec bans = { 0 };
	struct plight plight = { 0 };
	const struct ban *ban;
	bool is_forced = false;

	live_table_search(table, &host->src, host->family, &bans);
	vec_for_each(ban, &bans) {
		if (ban->list == BW_LIVE_ALLOW) {
			plight.is_allowed |= !ban->entry.scope.protocol;
		} else if (!lockout_goes_by_ports(&ban->entry)) {
			plight.is_banned = true;
			is_forced |= ban->forced;
		}
	}
	plight.is_banned &= !is_forced;
	return plight;
}

static void find_cut_off(const union bw_line *table, const struct allowances *needed,
			 struct allowances *cut_off)
{
	const struct allowance *host;

	vec_for_each(host, &needed->items) {
		const struct plight plight = plight_of(table, &host->entry);
		const char *reason = allowance_source(needed, host);

		/* Bans are on sources, and nothing comes from a broadcast address. */
		if (plight.is_banned && !plight.is_allowed &&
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
		     plight_of(table, &ban.entry).is_banned))
			continue;
		ban = allowance_for(&ban.entry, "");
		ban_make_lift(&ban);
		*vec_push(changes, struct ban) = ban;
	}
}

struct scene {
	struct instance instance;
	struct mapped table;
	struct allowances needed;
};

static void scene_close(struct scene *scene)
{
	allowances_free(&scene->needed);
	mapped_close(&scene->table);
	instance_close(&scene->instance);
}

#define AUTO_SCENE __attribute__((cleanup(scene_close)))

/* With an empty table, it saves looking for the hosts that are needed. */
static int scene_open(struct scene *scene, enum instance_access access, struct error *error)
{
	const int opened = instance_try_open(&scene->instance, access, error);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	if (slot_open(&scene->instance, BW_SLOT_LIVE, &scene->table, error))
		return -1;
	if (!live_table_count(scene->table.base, BW_LIVE_BAN) &&
	    !live_table_count(scene->table.base, BW_LIVE_ALLOW))
		return 0;
	return spared_find(&scene->needed, error);
}

int rescue_find(struct allowances *cut_off, struct error *error)
{
	AUTO_SCENE struct scene scene = { 0 };

	if (scene_open(&scene, INSTANCE_READ, error))
		return -1;
	find_cut_off(scene.table.base, &scene.needed, cut_off);
	return 0;
}

int rescue_sync(bool *changed, struct error *error)
{
	AUTO_ALLOWANCES struct allowances cut_off = { 0 };
	AUTO_SCENE struct scene scene = { 0 };
	AUTO_VEC struct vec changes = { 0 };
	const struct allowance *host;

	if (scene_open(&scene, INSTANCE_WRITE, error))
		return -1;
	find_cut_off(scene.table.base, &scene.needed, &cut_off);
	vec_for_each(host, &cut_off.items) {
		const char *reason = allowance_source(&cut_off, host);

		error_warn(error, "%s is banned, and is now %s; it is allowed while that lasts",
			   entry_format(&host->entry).text, reason);
		*vec_push(&changes, struct ban) = allowance_for(&host->entry, reason);
	}
	find_needless(scene.table.base, &scene.needed, &changes);
	if (!changes.count)
		return 0;
	*changed = true;
	return saved_bans_add(&scene.instance, &changes, &(struct live_tally){ 0 }, error);
}
