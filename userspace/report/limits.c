// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/limits.h"

#include "limits/bans.h"
#include "report/json.h"
#include "report/names.h"
#include "report/terminal.h"

const char *limit_mode_name(const struct limit *limit)
{
	return list_mode_name(limit->count_only ? BW_MODE_COUNT : BW_MODE_DROP);
}

size_t limit_ban_count(const struct limiter *limiter, uint32_t index)
{
	AUTO_VEC struct vec bans = { 0 };
	const struct limit_ban *ban;
	size_t count = 0;

	if (limiter->limit[index].ban)
		limit_bans_read(limiter, &bans);
	vec_for_each(ban, &bans)
		count += ban->owner == limiter->owner[index];
	return count;
}

void limits_text(const struct snapshot *snapshot)
{
	const struct limiter *limiter = slots_limiter(&snapshot->slots);

	if (limiter)
		report("%-26s %12s %14s %16s  settings", "Limits:", "bans", "packets", "bytes");
	for (uint32_t i = 0; i < limiter_count(limiter); i++) {
		const struct bw_count hits = limiter_hits(limiter, i, snapshot->counts->of);
		AUTO_FREE char *settings = limit_describe(&limiter->limit[i]);

		report("  %-24s %12zu %14llu %16llu  %s", limiter->limit[i].name,
		       limit_ban_count(limiter, i), hits.packets, hits.bytes, settings);
	}
}

static void setting_json(const char *key, const char *value, void *unused)
{
	(void)unused;
	json_string(key, value);
}

void limits_json(const struct snapshot *snapshot)
{
	const struct limiter *limiter = slots_limiter(&snapshot->slots);

	json_array("limits");
	for (uint32_t i = 0; i < limiter_count(limiter); i++) {
		json_object(NULL);
		json_string("name", limiter->limit[i].name);
		json_bool("count_only", limiter->limit[i].count_only);
		json_object("settings");
		limit_for_each_key(&limiter->limit[i], setting_json, NULL);
		json_object_end();
		json_uint("bans", limit_ban_count(limiter, i));
		count_json_members(limiter_hits(limiter, i, snapshot->counts->of));
		json_object_end();
	}
	json_array_end();
}
