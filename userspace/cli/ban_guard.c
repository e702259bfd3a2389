// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/ban_guard.h"

#include "bans/live.h"
#include "lists/coverage.h"
#include "lists/local.h"

#define COVERAGE_USUAL (1.0 / 16)
#define SITE_LENGTH 48

const char *ban_guard_spare(struct ban_guard *guard, const char *entries)
{
	for (;; entries += strcspn(entries, ",") + 1) {
		struct entry *entry = vec_push(&guard->spared, struct entry);

		if (entry_parse(entries, strcspn(entries, ","), entry, NULL) ||
		    entry->scope.protocol)
			return "--spare takes addresses or prefixes, between commas";
		if (!strchr(entries, ','))
			return NULL;
	}
}

void ban_guard_begin(struct ban_guard *guard, const union bw_line *table)
{
	guard->table = table;
	guard->has_counted = false;
}

/*
 * Only these count towards the coverage. A full table of narrower ones covers a thousandth of IPv4,
 * and next to nothing of IPv6.
 */
static bool is_wide(const struct entry *entry)
{
	if (entry->family != BW_IPV6)
		return !span_is_host(&entry->src);
	return span_width(&entry->src, BW_IPV6) > prefix_host_bits(SITE_LENGTH, BW_IPV6);
}

static struct coverage take_coverage(struct list *list)
{
	struct coverage coverage;

	list->options.fetched = true;
	coverage = coverage_of(list);
	list_free(list);
	return coverage;
}

static void count_table(struct ban_guard *guard, const char *owner)
{
	struct list held = { 0 };
	struct ban ban;

	for (uint32_t at = 0; live_table_next(guard->table, &at, &ban);)
		if (ban.list == BW_LIVE_BAN && is_wide(&ban.entry) && !strcmp(ban.owner, owner))
			list_add(&held, &ban.entry, 0);
	memcpy(guard->covered, take_coverage(&held).of, sizeof(guard->covered));
	guard->has_counted = true;
}

static char *coverage_objection(struct ban_guard *guard, const struct ban *ban)
{
	const double most = guard->max_coverage > 0 ? guard->max_coverage : COVERAGE_USUAL;
	AUTO_VEC struct vec held = { 0 };
	struct list alone = { 0 };
	struct coverage more;

	if (guard->table)
		live_table_named(guard->table, ban, BW_LIVE_BAN, &held);
	if (held.count)
		return NULL;
	if (!guard->has_counted)
		count_table(guard, ban->owner);
	list_add(&alone, &ban->entry, 0);
	more = take_coverage(&alone);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		if (more.of[family] > 0 && guard->covered[family] + more.of[family] > most)
			return must_printf(
				"its owner's bans would cover %.3g%% of %s, and --max-coverage is %.3g%%",
				100 * (guard->covered[family] + more.of[family]),
				family_name(family), 100 * most);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		guard->covered[family] += more.of[family];
	return NULL;
}

char *ban_guard_objection(struct ban_guard *guard, const struct ban *ban)
{
	const struct list_options as_feed = { .fetched = true, .bogons = guard->bogons };
	const struct entry *spared;

	if (!guard->is_on)
		return NULL;
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct entry own = entry_for_family(&ban->entry, family);

		if (own.family != family)
			continue;
		vec_for_each(spared, &guard->spared)
			if (spared->family == family && span_overlaps(&spared->src, &own.src))
				return must_printf("it holds %s, which --spare names",
						   entry_format(spared).text);
		if (local_touch(&own.src, family, &as_feed).spared)
			return must(strdup("it holds local addresses, which needs --bogons"));
	}
	return is_wide(&ban->entry) ? coverage_objection(guard, ban) : NULL;
}
