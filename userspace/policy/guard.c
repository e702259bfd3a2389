// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/guard.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/message.h"

#define SHRINK_ENTRIES_MIN 100

/* What a new feed may cover, and any list gain. */
#define STEP_SHARE (1.0 / 16)

/* An inverted feed names countries, and blocks nothing once it holds everything. */
#define INVERTED_SHARE 0.75

/* A feed may gain half of what was accepted, and a little over an IPv4 /10. */
#define FEED_GROWTH 0.5
#define FEED_SLACK 0.00125

/* The line that a refusal offers leaves this much room to grow. */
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

static int check_entries(const struct list_facts *now, const struct list_facts *before,
			 const struct guard_terms *terms)
{
	AUTO_FREE char *remedy = advice(terms, "may-shrink", NULL);

	if (before->entries && !now->entries)
		return fail("list %s had %" PRIu64 " %s and is now empty; %s", now->name,
			    before->entries, entry_or_entries(before->entries), remedy);
	if (before->entries >= SHRINK_ENTRIES_MIN && now->entries * 2 < before->entries)
		return fail("list %s lost over half of its entries, from %" PRIu64 " to %" PRIu64
			    "; %s",
			    now->name, before->entries, now->entries, remedy);
	return 0;
}

/* To name a file is to accept what it holds now. Nobody has seen a feed's first download. */
static double coverage_limit(const struct list *list, const struct list_facts *facts,
			     const struct guard_terms *terms, enum bw_family family)
{
	const double accepted = facts->accepted.of[family];

	if (terms->limits.max_coverage > 0)
		return terms->limits.max_coverage;
	if (!(facts->flags & FACTS_COVERAGE) && !list->options.fetched)
		return 1;
	if (!(facts->flags & FACTS_COVERAGE))
		return list->options.invert ? INVERTED_SHARE : STEP_SHARE;
	if (list->options.fetched)
		return accepted + MIN(accepted * FEED_GROWTH + FEED_SLACK, STEP_SHARE);
	return accepted + STEP_SHARE;
}

static int check_coverage(const struct list *list, const struct list_facts *facts,
			  const struct coverage *now, const struct guard_terms *terms)
{
	const double percent = 100 * HEADROOM * MAX(now->of[BW_IPV4], now->of[BW_IPV6]);
	const double moved = coverage_moved(now, &facts->accepted);
	AUTO_FREE char *value = must_printf("%.0f%%", MIN(ceil(percent), 100));
	AUTO_FREE char *remedy = advice(terms, "max-coverage", value);

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const double limit = coverage_limit(list, facts, terms, family);

		if (now->of[family] > limit)
			return fail("list %s newly covers %.3g%% of %s, and may cover %.3g%%; %s",
				    list->name, 100 * now->of[family], family_name(family),
				    100 * limit, remedy);
	}
	if (facts->flags & FACTS_COVERAGE && !(terms->limits.max_coverage > 0) &&
	    moved >= STEP_SHARE)
		return fail("list %s newly covers %.3g%% of IPv4 in place of what was accepted; %s",
			    list->name, 100 * moved, remedy);
	return 0;
}

/* What an inverted list loses, it blocks. So its coverage counts, however few its entries. */
static int check_inverted(const struct list_facts *facts, const struct coverage *now,
			  const struct guard_terms *terms)
{
	AUTO_FREE char *remedy = advice(terms, "may-shrink", NULL);

	if (!facts->entries)
		return fail("list %s is inverted and empty, so it would block everything; %s",
			    facts->name, remedy);
	for (enum bw_family family = 0; facts->flags & FACTS_COVERAGE && family < BW_FAMILIES;
	     family++)
		if (now->of[family] < facts->accepted.of[family] / 2)
			return fail(
				"list %s is inverted and has lost %.0f%% of the %s addresses that were accepted, which it would block; %s",
				facts->name,
				100 - 100 * now->of[family] / facts->accepted.of[family],
				family_name(family), remedy);
	return 0;
}

int guard_judge(const struct list *list, const struct list_facts *before,
		const struct guard_terms *terms, struct list_facts *facts)
{
	const bool may_shrink = terms->force || terms->limits.may_shrink;
	struct coverage now;

	*facts = (struct list_facts){ .content = list_digest(list),
				      .entries = list_count(list),
				      .flags = list->options.allowlist ? FACTS_ALLOWLIST : 0 };
	snprintf(facts->name, sizeof(facts->name), "%s", list->name);
	if (before) {
		facts->accepted = before->accepted;
		facts->flags |= before->flags & FACTS_COVERAGE;
		if (facts->content == before->content)
			return 0;
		if (!may_shrink && check_entries(facts, before, terms))
			return -1;
	}
	if (list->options.mode & BW_MODE_COUNT)
		return 0;
	now = coverage_of(list);
	if ((list->options.invert && !may_shrink && check_inverted(facts, &now, terms)) ||
	    (!terms->force && check_coverage(list, facts, &now, terms)))
		return -1;
	/* Only the operator moves the mark, or small steps would add up. */
	if (terms->force || !(facts->flags & FACTS_COVERAGE) ||
	    (terms->limits.max_coverage > 0 && !list->options.invert))
		facts->accepted = now;
	facts->flags |= FACTS_COVERAGE;
	return 0;
}
