// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bench/xdp/traffic.h"

#include <sys/param.h>

#include "bench/lookups/race.h"
#include "kernel/slot.h"
#include "lists/read.h"
#include "lists/spans.h"
#include "image/lookup.h"
#include "report/terminal.h"

#define WORST_SOURCES (1U << 20)

struct picker {
	enum feed_kind kind;
	const struct bw_filter *filter;
	struct vec listed; /* struct entry */
	struct spans gaps; /* between the IPv6 prefixes, if there are any */
};

struct bw_flow traffic_random(enum feed_kind kind)
{
	struct bw_flow flow = { .family = feed_family(kind) };

	do
		flow.src.word[0] = race_random();
	while (kind != FEED_IPV6 &&
	       (bw_addr_is_local(&flow.src, BW_IPV4) || flow.src.word[0] >= 0xe0000000));
	if (kind == FEED_IPV6)
		flow.src = (struct bw_addr){ { 0x20000000 | flow.src.word[0] >> 4, race_random(),
					       race_random(), race_random() } };
	if (kind == FEED_TUPLE) {
		flow.dst.word[0] = 0xc0000200 | race_random() % 256;
		flow.src_port = race_random();
		flow.dst_port = race_random();
		flow.protocol = BW_UDP;
		flow.flags = BW_FLOW_PORTS;
	}
	return flow;
}

struct list *traffic_list(struct vec *lists, const char *name, enum feed_kind kind, uint32_t count)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .path = must(strdup(name)) };
	snprintf(list->name, sizeof(list->name), "%s", name);
	for (uint32_t line = 1; line <= count; line++) {
		const struct bw_flow flow = traffic_random(kind);
		const struct entry entry = entry_from_flow(&flow);

		list_add(list, &entry, line);
	}
	return list;
}

void traffic_read(struct vec *lists, int count, char **paths)
{
	struct list *list;

	for (int i = 0; i < count; i++)
		race_require(!lists_expand(lists, paths[i], &terminal), "the lists are there");
	vec_for_each(list, lists) {
		list->options.bogons = true;
		race_require(
			!list_read(list, list->path, &(struct read_options){ 0 }, NULL, &terminal),
			"the lists can be read");
	}
}

const char *traffic_name(enum traffic traffic)
{
	static const char *const names[] = { "clean", "mixed", "flood", "worst" };

	return names[traffic];
}

static struct bw_addr somewhere_in(const struct bw_span *span, enum bw_family family)
{
	const u128 first = addr_number(&span->first, family);
	const u128 width = addr_number(&span->last, family) - first;
	u128 offset = 0;

	for (int i = 0; i < 4 && width; i++)
		offset = offset << 32 | race_random();
	return addr_from_number(first + (~width ? offset % (width + 1) : offset), family);
}

static struct bw_flow in_an_entry(const struct picker *picker)
{
	const struct entry *entry = (const struct entry *)picker->listed.items +
				    bw_scale(race_random(), picker->listed.count);
	struct bw_flow flow = entry_to_flow(entry);

	flow.src = somewhere_in(&entry->src, flow.family);
	return flow;
}

/* A random IPv6 address is far from every prefix, and real senders are not. */
static struct bw_flow outside(const struct picker *picker)
{
	const struct vec *gaps = &picker->gaps.items;
	struct bw_flow flow = traffic_random(picker->kind);

	if (gaps->count)
		flow.src = somewhere_in(
			(const struct bw_span *)gaps->items + race_random() % gaps->count, BW_IPV6);
	return flow;
}

static struct bw_flow pick(const struct picker *picker, bool listed)
{
	for (;;) {
		const struct bw_flow flow = listed ? in_an_entry(picker) : outside(picker);
		const uint32_t outcome = filter_lookup(picker->filter, &flow).outcome;

		if (flow.src.word[0] &&
		    (listed ? bw_outcome_drops(outcome) : outcome <= BW_FALSE_POSITIVE))
			return flow;
	}
}

static uint32_t tree_depth(const struct bw_view *view, const struct bw_flow *flow)
{
	const struct bw_tree *tree = &bw_view_header(view)->ranges.tree[flow->family];
	uint32_t ref = bw_tree_enter(view, tree, flow->src.word[0]), depth = 0;

	for (; bw_ref_is_node(ref); depth++)
		ref = bw_node_descend(&view->base[bw_ref_line(ref)].node,
				      flow->src.word[bw_ref_word(ref)]);
	return depth;
}

static void fill_worst(struct contest *contest, const struct picker *picker)
{
	const struct bw_view *view = &picker->filter->slot[BW_SLOT_LISTS];
	const bool tree = bw_view_header(view)->ranges.tree[feed_family(contest->kind)].line;
	AUTO_VEC struct vec worst = { 0 };
	uint32_t deepest = 0;

	for (uint32_t tries = 0; tree ? tries < WORST_SOURCES : worst.count < WORST_SOURCES;
	     tries++) {
		const struct bw_flow flow = pick(picker, tree);
		const uint32_t depth = tree ? tree_depth(view, &flow) : 0;

		if (depth > deepest)
			worst.count = 0;
		deepest = MAX(deepest, depth);
		if (tree ? depth == deepest :
			   filter_lookup(picker->filter, &flow).outcome == BW_FALSE_POSITIVE)
			*vec_push(&worst, struct bw_flow) = flow;
	}
	for (uint32_t i = 0; worst.count && i < FEED_SOURCES; i++)
		contest_set_source(contest, i,
				   (const struct bw_flow *)worst.items +
					   race_random() % worst.count);
}

static void find_gaps(struct picker *picker, const struct vec *lists)
{
	AUTO_SPANS struct spans global = { .family = BW_IPV6 }, listed = { .family = BW_IPV6 };
	const struct bw_span unicast = prefix_span(&(struct bw_addr){ { 0x20000000 } }, 3, BW_IPV6);
	const struct list *list;

	vec_for_each(list, lists)
		if (list->items[ITEM_OTHER].count)
			spans_add_list(&listed, list);
	spans_add(&global, &unicast);
	spans_merge(&global);
	spans_merge(&listed);
	if (listed.items.count)
		picker->gaps = spans_subtract(&global, &listed);
}

void traffic_fill(struct contest *contest, const struct vec *lists, enum traffic traffic)
{
	AUTO_SLOTS struct slots slots = { 0 };
	struct picker picker = { .kind = contest->kind, .filter = &slots.filter };
	const struct list *list;

	race_require(!slots_open_loaded(&slots, &terminal), "the lists are loaded");
	vec_for_each(list, lists)
		for (struct list_cursor at = { 0 };
		     traffic != TRAFFIC_CLEAN && list_next(list, &at);)
			if (at.entry.family == feed_family(contest->kind))
				*vec_push(&picker.listed, struct entry) = at.entry;
	race_require(traffic == TRAFFIC_CLEAN || picker.listed.items, "the lists have that family");
	if (contest->kind == FEED_IPV6)
		find_gaps(&picker, lists);
	if (traffic == TRAFFIC_WORST)
		fill_worst(contest, &picker);
	for (uint32_t i = 0; traffic != TRAFFIC_WORST && i < FEED_SOURCES; i++) {
		const struct bw_flow flow =
			pick(&picker, traffic == TRAFFIC_MIXED ? race_random() & 1 :
								 traffic == TRAFFIC_FLOOD);

		contest_set_source(contest, i, &flow);
	}
	vec_free(&picker.listed);
	spans_free(&picker.gaps);
}
