// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "feeds/store.h"
#include "image/image.h"
#include "image/sizing.h"
#include "report/json.h"
#include "report/limits.h"
#include "report/names.h"
#include "report/reach.h"
#include "report/status.h"

static void count_json(const char *name, struct bw_count count)
{
	json_object(name);
	count_json_members(count);
	json_object_end();
}

static void links_json(const struct survey *survey)
{
	const struct link_report *link;

	json_array("interfaces");
	vec_for_each(link, &survey->links) {
		json_object(NULL);
		json_string("name", link->name);
		json_string("mode", link->mode);
		json_string("problem", link->problem);
		json_object_end();
	}
	json_array_end();
}

static void lists_json(const struct snapshot *snapshot, const struct generation *generation)
{
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(snapshot_image(snapshot), &infos);

	json_array("lists");
	for (uint32_t i = 0; i < count; i++) {
		json_object(NULL);
		json_string("name", infos[i].name);
		json_uint("entries", infos[i].entries);
		json_bool("inbound", infos[i].mode & BW_MODE_INBOUND);
		json_bool("count_only", infos[i].mode & BW_MODE_COUNT);
		list_reach_json_members(list_reach_in(snapshot_image(snapshot), &infos[i]));
		json_bool("allowlist", generation_is_allowlist(generation, infos[i].name));
		count_json_members(
			counts_of_list(snapshot->counts, snapshot_image(snapshot), i + 1));
		json_object_end();
	}
	json_array_end();
}

static void age_json(const char *name, time_t then)
{
	if (then)
		json_uint(name, seconds_since(then));
	else
		json_null(name);
}

static void configured_json(const struct survey *survey)
{
	const struct config_list *list;

	json_array("configured");
	vec_for_each(list, &survey->config.lists) {
		const struct list_health health = store_health(list);

		json_object(NULL);
		json_string("name", list->name);
		json_string("kind", config_list_kind(list));
		json_bool("in_force", survey_has_list(survey, list));
		age_json("age_seconds", health.fresh);
		age_json("checked_age_seconds", health.checked);
		json_string("failure", health.failed ? health.failure : NULL);
		age_json("failure_age_seconds", health.failed);
		json_object_end();
	}
	json_array_end();
}

static void filters_json(const struct snapshot *snapshot)
{
	const struct bw_view *image = snapshot_image(snapshot);
	const struct bw_header *header = bw_view_header(image);

	if (header && header->bloom.words) {
		json_object("bloom");
		fill_json_members(bloom_fill(image, &header->bloom));
		json_real("seen_rate", snapshot_seen_rate(snapshot));
		json_object_end();
	} else {
		json_null("bloom");
	}
	if (header && header->approx.kinds) {
		json_object("approximate_filter");
		fill_json_members(approx_fill(image));
		json_uint("keys", header->approx.keys);
		json_object_end();
	} else {
		json_null("approximate_filter");
	}
}

static void gaps_json_members(const struct survey *survey)
{
	const struct gap *gap;

	json_bool("healthy", !survey->gaps.count);
	json_array("problems");
	vec_for_each(gap, &survey->gaps) {
		json_object(NULL);
		json_string("kind", gap_kind_name(gap->kind));
		json_string("name", *gap->subject ? gap->subject : NULL);
		json_string("problem", gap->text);
		json_object_end();
	}
	json_array_end();
}

void gaps_json(const struct survey *survey)
{
	json_object(NULL);
	gaps_json_members(survey);
	json_object_end();
}

void status_json(const struct snapshot *snapshot, const struct survey *survey)
{
	const struct bw_header *header = bw_view_header(snapshot_image(snapshot));
	const struct totals *totals = &snapshot->totals;

	json_object(NULL);
	json_uint("generation", header ? header->generation : 0);
	gaps_json_members(survey);
	links_json(survey);
	lists_json(snapshot, &survey->policy.generation);
	limits_json(snapshot);
	configured_json(survey);
	json_object("dropped");
	count_json_members(totals->dropped);
	count_json("listed", totals->listed);
	count_json("banned", totals->banned);
	count_json("limited", totals->limited);
	count_json("approximate", totals->approximate);
	json_object_end();
	json_object("passed");
	count_json_members(totals->passed);
	count_json("allowed", totals->allowed);
	count_json("counted", totals->counted);
	count_json("cleared", totals->cleared);
	count_json("not_ip", totals->not_ip);
	count_json("cut_off", totals->cut_off);
	json_object_end();
	json_uint("bans", snapshot->bans);
	json_uint("live_allowances", snapshot->live_allowances);
	json_uint("allowlist_entries", snapshot->allowlist_entries);
	json_uint("spared_addresses", snapshot->spared);
	filters_json(snapshot);
	json_uint("memory_bytes", snapshot->memory);
	json_bool("device", snapshot->device);
	json_real("trial_seconds_left",
		  snapshot->trial_left ? (double)snapshot->trial_left / BW_SECOND : NAN);
	json_object_end();
}
