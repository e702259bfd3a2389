// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <sys/param.h>

#include "base/units.h"
#include "feeds/store.h"
#include "image/image.h"
#include "image/sizing.h"
#include "report/limits.h"
#include "report/names.h"
#include "report/reach.h"
#include "report/status.h"
#include "report/terminal.h"

static void show_links(const struct survey *survey)
{
	const struct link_report *link;

	report("Interfaces:%s",
	       survey->links.count ? "" : " none; `bloomwall attach IFACE` adds one");
	vec_for_each(link, &survey->links)
		report("  %-16s %s%s%s", link->name, link->mode ?: "-",
		       link->problem ? "  NOT FILTERING: " : "", link->problem ?: "");
}

static void show_lists(const struct snapshot *snapshot, const struct generation *generation)
{
	const struct bw_view *image = snapshot_image(snapshot);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);
	int width = 24;

	for (uint32_t i = 0; i < count; i++)
		width = MAX(width, (int)strlen(infos[i].name));
	if (count)
		report("%-*s %12s %14s %16s  mode", width + 2, "Lists:", "entries", "packets",
		       "bytes");
	else
		report("Lists: none");
	for (uint32_t i = 0; i < count; i++) {
		const struct bw_count hits = counts_of_list(snapshot->counts, image, i + 1);
		AUTO_FREE char *reach = list_reach_text(list_reach_in(image, &infos[i]));

		report("  %-*s %12llu %14llu %16llu  %s%s", width, infos[i].name, infos[i].entries,
		       hits.packets, hits.bytes,
		       generation_is_allowlist(generation, infos[i].name) ?
			       "allow" :
			       list_mode_name(infos[i].mode),
		       reach);
	}
}

static struct short_text age_format(time_t then)
{
	return duration_format(seconds_since(then) * BW_SECOND);
}

static void show_configured(const struct survey *survey)
{
	const struct config *config = &survey->config;
	const struct config_list *list;

	if (config->lists.count)
		report("%-26s %12s %12s", "Configured:", "age", "checked");
	vec_for_each(list, &config->lists) {
		const struct list_health health = store_health(list);

		report("  %-24s %12s %12s  %s%s", list->name,
		       health.fresh ? age_format(health.fresh).text : "missing",
		       health.checked ? age_format(health.checked).text : "-",
		       config_list_kind(list),
		       survey_has_list(survey, list) ? "" : "  NOT IN FORCE");
		if (health.failed)
			report("    FAILED %s ago: %s", age_format(health.failed).text,
			       health.failure);
	}
}

static void show_filters(const struct snapshot *snapshot)
{
	const struct bw_view *image = snapshot_image(snapshot);
	const struct bw_header *header = bw_view_header(image);
	const double seen = snapshot_seen_rate(snapshot);
	struct short_text seen_text = { "none" };
	struct fill fill;

	if (header && header->bloom.words) {
		fill = bloom_fill(image, &header->bloom);
		if (!isnan(seen))
			sprintf(seen_text.text, "%.3g%%", seen * 100);
		report("Bloom filter: %s, %.1f%% full; \"maybe\" rate %.3g%% predicted, %s seen, each checked exactly",
		       bytes_format(fill.bits / 8).text, fill.share * 100, fill.rate * 100,
		       seen_text.text);
	}
	if (header && header->approx.kinds) {
		fill = approx_fill(image);
		report("Approximate filter: %llu keys in %s, k = %u, %.1f%% full; false-positive rate %.3g%% predicted",
		       header->approx.keys, bytes_format(fill.bits / 8).text, fill.hashes,
		       fill.share * 100, fill.rate * 100);
	}
}

static void show_count(const char *label, struct bw_count count)
{
	if (count.packets || label[0] != ' ')
		report("  %-37s %14llu %16llu", label, count.packets, count.bytes);
}

static void show_gaps(const struct survey *survey, const char *indent)
{
	const struct gap *gap;

	vec_for_each(gap, &survey->gaps)
		report("%s%s%s%s: %s", indent, gap_kind_name(gap->kind), *gap->subject ? " " : "",
		       gap->subject, gap->text);
}

void gaps_text(const struct survey *survey)
{
	show_gaps(survey, "");
}

void status_text(const struct snapshot *snapshot, const struct survey *survey)
{
	const struct bw_header *header = bw_view_header(snapshot_image(snapshot));
	const struct totals *totals = &snapshot->totals;

	show_links(survey);
	show_lists(snapshot, &survey->policy.generation);
	limits_text(snapshot);
	show_configured(survey);
	report("%-39s %14s %16s", "Counters:", "packets", "bytes");
	show_count("dropped", totals->dropped);
	show_count("  by lists", totals->listed);
	show_count("  by live bans", totals->banned);
	show_count("  by limits", totals->limited);
	show_count("  approximate", totals->approximate);
	show_count("passed", totals->passed);
	show_count("  allowed, spared or a reply", totals->allowed);
	show_count("  held by a count-only list", totals->counted);
	show_count("  \"maybe\", then cleared", totals->cleared);
	show_count("  not IP", totals->not_ip);
	show_count("  cut off", totals->cut_off);
	report("Live: %u ban%s, %u allowance%s", snapshot->bans, plural(snapshot->bans),
	       snapshot->live_allowances, plural(snapshot->live_allowances));
	report("Allowlist: %u; spared addresses: %u", snapshot->allowlist_entries,
	       snapshot->spared);
	show_filters(snapshot);
	report("Memory: %s; generation %llu%s", bytes_format(snapshot->memory).text,
	       header ? header->generation : 0,
	       snapshot->device ? "; bound to /dev/bloomwall" : "");
	if (snapshot->trial_left)
		report("On trial: undone in %s unless `bloomwall confirm` is run",
		       duration_format(snapshot->trial_left).text);
	if (survey->gaps.count)
		report("Problems:");
	show_gaps(survey, "  ");
}
