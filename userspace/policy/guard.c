// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/guard.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "generations/entries.h"

#define SHRINK_ENTRIES_MIN 100

/* What a new feed may cover, and any list gain. */
#define STEP_SHARE (1.0 / 16)

/* What a new inverted feed may cover. It lists whom to let in, so it may be wide, but not all. */
#define INVERTED_SHARE 0.75

/* A feed may gain half of what was accepted, and a little over an IPv4 /10. */
#define FEED_GROWTH 0.5
#define FEED_SLACK 0.00125

/* The max-coverage that a refusal suggests leaves this much room to grow. */
#define HEADROOM 1.1

/* @value is NULL for a flag. */
static char *advice(const struct guard_terms *terms, const char *key, const char *value)
{
	if (terms->section)
		return must_printf(
			"if that is right, add `%s = %s` to [list %s], or take it once with `bloomwall update --force=%s`",
			key, value ?: "yes", terms->section, terms->section);
	return must_printf("if that is right, pass --%s%s%s, or --force", key, value ? "=" : "",
			   value ?: "");
}

/* What an allowlist loses may lock the operator out, however short it is. */
static bool is_wary_of(const struct held_list *list, const struct guard_terms *terms)
{
	return list->options.allowlist && (terms->is_unattended || list->options.fetched);
}

int guard_judge_count(const struct held_list *now, const struct held_list *before,
		      const struct guard_terms *terms, struct error *error)
{
	const bool is_watched = now->options.allowlist && terms->is_unattended;
	const uint64_t had = MAX(before->count, now->peak);
	AUTO_FREE char *remedy = NULL;

	if (terms->force || (terms->limits.may_shrink && (now->count || !is_watched)))
		return 0;
	remedy = is_watched && (!now->count || now->flags & HELD_ALLOWANCES) ?
			 must(strdup("if that is right, run `bloomwall update` yourself")) :
			 advice(terms, "may-shrink", NULL);
	if (before->count && !now->count)
		return error_fail(error, "list %s had %" PRIu64 " %s and is now empty; %s",
				  now->name, before->count, entry_or_entries(before->count),
				  remedy);
	if ((is_wary_of(now, terms) || had >= SHRINK_ENTRIES_MIN) && now->count * 2 < had)
		return error_fail(error,
				  "list %s lost over half of its entries, from %" PRIu64
				  " to %" PRIu64 "; %s",
				  now->name, had, now->count, remedy);
	return 0;
}

/*
 * The share of @family that @list may cover. A file's first version may cover anything, since the
 * operator chose it, but nobody has seen a feed's first download.
 */
static double coverage_limit(const struct list *list, const struct held_list *held,
			     const struct guard_terms *terms, enum bw_family family)
{
	const double accepted = held->accepted.of[family];

	if (terms->limits.max_coverage > 0)
		return terms->limits.max_coverage;
	if (!(held->flags & HELD_MEASURED) && !list->options.fetched)
		return 1;
	if (!(held->flags & HELD_MEASURED))
		return list->options.invert ? INVERTED_SHARE : STEP_SHARE;
	if (list->options.fetched)
		return accepted + MIN(accepted * FEED_GROWTH + FEED_SLACK, STEP_SHARE);
	return accepted + STEP_SHARE;
}

static int check_coverage(const struct list *list, const struct held_list *held,
			  const struct coverage *now, const struct guard_terms *terms,
			  struct error *error)
{
	const double percent = 100 * HEADROOM * MAX(now->of[BW_IPV4], now->of[BW_IPV6]);
	const double moved = coverage_moved(now, &held->accepted);
	AUTO_FREE char *value = must_printf("%.0f%%", MIN(ceil(percent), 100));
	AUTO_FREE char *remedy = advice(terms, "max-coverage", value);

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const double limit = coverage_limit(list, held, terms, family);

		if (now->of[family] > limit)
			return error_fail(
				error,
				"list %s newly covers %.3g%% of %s, and may cover %.3g%%; %s",
				list->name, 100 * now->of[family], family_name(family), 100 * limit,
				remedy);
	}
	if (held->flags & HELD_MEASURED && !(terms->limits.max_coverage > 0) && moved >= STEP_SHARE)
		return error_fail(
			error,
			"list %s newly covers %.3g%% of IPv4 in place of what was accepted; %s",
			list->name, 100 * moved, remedy);
	return 0;
}

/* An inverted list blocks what it lacks, so it must not lose much of its coverage. */
static int check_inverted(const struct held_list *held, const struct coverage *now,
			  const struct guard_terms *terms, struct error *error)
{
	AUTO_FREE char *remedy = advice(terms, "may-shrink", NULL);

	if (!held->count)
		return error_fail(error,
				  "list %s is inverted and empty, so it would block everything; %s",
				  held->name, remedy);
	for (enum bw_family family = 0; held->flags & HELD_MEASURED && family < BW_FAMILIES;
	     family++)
		if (now->of[family] < held->accepted.of[family] / 2)
			return error_fail(
				error,
				"list %s is inverted and has lost %.0f%% of the %s addresses that were accepted, which it would block; %s",
				held->name, 100 - 100 * now->of[family] / held->accepted.of[family],
				family_name(family), remedy);
	return 0;
}

struct held_list guard_describe(const struct list *list)
{
	struct held_list held = { .options = list->options,
				  .digest = entries_digest(list),
				  .count = list_count(list) };

	memcpy(held.name, list->name, sizeof(held.name));
	if (list->options.fetched)
		held.flags |= HELD_FETCHED;
	if (name_is_under(list->name, ALLOW_FILES))
		held.flags |= HELD_ALLOWANCES;
	return held;
}

int guard_judge(const struct list *list, const struct held_list *before,
		const struct guard_terms *terms, struct held_list *held, struct error *error)
{
	const bool may_shrink = terms->force || terms->limits.may_shrink;
	struct coverage now;

	*held = guard_describe(list);
	if (before) {
		held->accepted = before->accepted;
		held->peak = before->peak;
		held->flags |= before->flags & HELD_MEASURED;
		if (held->digest == before->digest &&
		    !memcmp(&held->options, &before->options, sizeof(held->options)))
			return 0;
		held->peak = is_wary_of(held, terms) && !may_shrink ?
				     MAX(before->count, before->peak) :
				     0;
		if (guard_judge_count(held, before, terms, error))
			return -1;
	}
	if (list->options.mode & BW_MODE_COUNT || held->flags & HELD_ALLOWANCES)
		return 0;
	now = coverage_of(list);
	if ((list->options.invert && !may_shrink && check_inverted(held, &now, terms, error)) ||
	    (!terms->force && check_coverage(list, held, &now, terms, error)))
		return -1;
	/* Only the operator raises what is accepted, or a feed could grow in small steps. */
	if (terms->force || !(held->flags & HELD_MEASURED) ||
	    (terms->limits.max_coverage > 0 && !list->options.invert))
		held->accepted = now;
	held->flags |= HELD_MEASURED;
	return 0;
}
