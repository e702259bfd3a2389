// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/span_verdict.h"

#include "base/message.h"
#include "lists/local.h"
#include "image/lookup.h"

#define TRIED_BITS_MAX 24

struct survey {
	struct span_verdict *verdict;
	const struct bw_filter *filter;
	const struct entry *subject;
};

/* Any outcome that drops is graver than a "maybe". */
static unsigned int gravity(uint32_t outcome)
{
	return outcome == BW_APPROXIMATE ? 2 * BW_BANNED - 1 : 2 * outcome;
}

static void try_address(const struct survey *survey, u128 number)
{
	const enum bw_family family = survey->subject->family;
	const struct bw_flow flow = { .src = addr_from_number(number, family), .family = family };
	struct span_verdict *verdict = survey->verdict;
	struct bw_verdict found;

	if (!bw_span_holds(&survey->subject->src, &flow.src))
		return;
	found = filter_lookup(survey->filter, &flow);
	if (gravity(found.outcome) > gravity(verdict->gravest.outcome))
		verdict->gravest = found;
	if (!bw_outcome_drops(found.outcome) && !verdict->has_clear) {
		verdict->has_clear = true;
		verdict->clear = flow.src;
	}
}

/* A verdict can change only where an entry starts or has just ended. */
static void try_edges(const struct survey *survey, const struct entry *entry)
{
	if (entry->family != survey->subject->family)
		return;
	try_address(survey, addr_number(&entry->src.first, entry->family));
	try_address(survey, addr_number(&entry->src.last, entry->family) + 1);
}

int span_verdict_find(struct span_verdict *verdict, const struct bw_filter *filter,
		      const struct entry *subject, const struct reasons *reasons)
{
	const struct survey survey = { verdict, filter, subject };
	const u128 width = span_width(&subject->src, subject->family);
	const struct list_reason *reason;
	const struct allowance *allowance;
	const struct ban *ban;

	*verdict = (struct span_verdict){ .gravest.outcome = BW_CLEAR };
	if (reasons->incomplete && width >> TRIED_BITS_MAX)
		return fail(
			"the filter is approximate or its lines are not on record, so each address must be tried; ask about a /%u or less",
			family_bits(subject->family) - TRIED_BITS_MAX);
	for (u128 i = 0; reasons->incomplete && i <= width; i++)
		try_address(&survey, addr_number(&subject->src.first, subject->family) + i);
	try_edges(&survey, subject);
	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		try_edges(&survey, &block);
	}
	vec_for_each(reason, &reasons->lists)
		try_edges(&survey, &reason->entry);
	vec_for_each(ban, &reasons->bans)
		try_edges(&survey, &ban->entry);
	vec_for_each(allowance, &reasons->allowances.items)
		try_edges(&survey, &allowance->entry);
	return 0;
}
