// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/blocked_part.h"

#include <stdlib.h>

#include "policy/limit_verdict.h"
#include "policy/span_verdict.h"
#include "report/terminal.h"

static const uint32_t protocols[] = { BW_TCP, BW_UDP };

static char *format_ports(const struct vec *ranges)
{
	const struct port_range *range;
	uint32_t protocol = 0;
	char *text = NULL;

	vec_for_each(range, ranges) {
		if (text)
			must_append(&text, ",");
		if (range->protocol != protocol)
			must_append(&text, range->protocol == BW_TCP ? "tcp/" : "udp/");
		must_append(&text, "%u", range->first);
		if (range->last != range->first)
			must_append(&text, "-%u", range->last);
		protocol = range->protocol;
	}
	return text;
}

static void take_ports(struct blocked_part *part, const struct span_verdict *span)
{
	part->ports = format_ports(&span->ports);
	part->partial_ports = format_ports(&span->partial_ports);
}

static int judge_subject(struct blocked_part *part, struct query *query,
			 const struct reasons *reasons)
{
	const struct bw_scope *scope = &query->subject.scope;
	AUTO_SPAN_VERDICT struct span_verdict span = { 0 };

	if (span_verdict_find(&span, &query->slots, &query->subject, reasons, &terminal))
		return -1;
	query->verdict = span.gravest;
	if (!span.has_clear || !bw_outcome_drops(span.gravest.outcome))
		return 0;
	part->clear = entry_format(&span.clear);
	if (scope->dst_port_first != scope->dst_port_last)
		take_ports(part, &span);
	return 0;
}

/* The flows from the key's addresses to @ports. */
static int judge_ports(struct span_verdict *span, const struct query *query,
		       const struct reasons *reasons, struct port_range ports)
{
	struct entry flows = query->subject;

	entry_limit_ports(&flows, &ports);
	return span_verdict_find(span, &query->slots, &flows, reasons, &terminal);
}

/* For addresses that pass as such. One that came with a port is blocked if that port is. */
static int judge_port_rules(struct blocked_part *part, struct query *query,
			    const struct reasons *reasons)
{
	AUTO_SPAN_VERDICT struct span_verdict all = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		const struct port_range every = { 0, UINT16_MAX, protocols[i] };
		const struct port_range named = { query->port, query->port, protocols[i] };
		AUTO_SPAN_VERDICT struct span_verdict one = { 0 };

		if (judge_ports(&all, query, reasons, every) ||
		    (query->port && judge_ports(&one, query, reasons, named)))
			return -1;
		if (one.ports.count)
			query->verdict = one.gravest;
	}
	take_ports(part, &all);
	return 0;
}

int blocked_part_find(struct blocked_part *part, struct query *query, const struct reasons *reasons)
{
	const struct entry *subject = &query->subject;

	if (query->text)
		return 0;
	if (entry_is_key(subject))
		query->verdict = verdict_after_limits(&query->slots, &query->flow, query->verdict);
	else if (judge_subject(part, query, reasons))
		return -1;
	if (subject->scope.protocol || bw_outcome_drops(query->verdict.outcome))
		return 0;
	/* Each port of each address would be too many to try. */
	if (reasons->unrecorded && !entry_is_key(subject))
		return 0;
	return judge_port_rules(part, query, reasons);
}

void blocked_part_report(const struct blocked_part *part, const struct query *query)
{
	AUTO_FREE char *where = NULL;

	if ((part->ports || part->partial_ports) && !bw_outcome_drops(query->verdict.outcome))
		must_append(&where, ", but blocked");
	if (part->ports)
		must_append(&where, " on %s", part->ports);
	if (part->partial_ports)
		must_append(&where, "%s in part on %s", part->ports ? ", and" : "",
			    part->partial_ports);
	report("%s\t%s%s", query->key, query_verdict_name(query), where ?: "");
	if (*part->clear.text)
		report("  only in part: %s, for one, is clear", part->clear.text);
}

void blocked_part_free(struct blocked_part *part)
{
	free(part->ports);
	free(part->partial_ports);
}
