// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An entry is a box in the space of flows, and a verdict can change only at the edge of one. So the
 * edges of the reasons cut the subject into cells, and the filter is asked once about each cell.
 */
#include "policy/span_verdict.h"

#include <stdlib.h>

#include "image/lookup.h"
#include "lists/local.h"
#include "lists/syntax.h"
#include "policy/limit_verdict.h"

#define TRIED_BITS_MAX 24
#define STEPS_MAX (8ULL << TRIED_BITS_MAX)
#define PORTS (UINT16_MAX + 1)

enum axis {
	AXIS_SOURCE,
	AXIS_DESTINATION,
	AXIS_SOURCE_PORT,
	AXIS_PORT,
	AXES
};

struct box {
	u128 first[AXES], last[AXES];
};

/* How many more cells drop and pass at a destination port than at the one before it. */
struct port_step {
	int32_t drops, passes;
};

struct walk {
	struct span_verdict *verdict;
	const struct slots *slots;
	struct entry subject; /* of one family */
	bool asks_destination;
	bool tries_each_source, tries_each_port; /* the reasons lack those edges */
	struct box bounds, cell;
	struct vec boxes;	 /* struct box */
	struct port_step *ports; /* PORTS + 1 */
	uint64_t steps;
};

/* What the lookup itself treats apart, beside the local blocks: DHCP, and what is no host. */
static const char *const special_entries[] = {
	"udp *:67 -> *:68", "udp 0.0.0.0:68 -> *:67",
	"udp * -> *:546",   "udp [fe80::/10] -> *:547",
	"0.0.0.0",	    "224.0.0.0/4",
	"255.255.255.255",  "::",
	"ff00::/8",
};

/* An entry of addresses alone holds every destination and port. */
static struct box box_of(const struct entry *entry, enum bw_family family)
{
	const struct entry own = entry_for_family(entry, family);
	const struct bw_scope *scope = &own.scope;
	const u128 first = addr_number(&own.src.first, family);
	const u128 last = addr_number(&own.src.last, family);

	if (!scope->protocol)
		return (struct box){
			{ first }, { last, prefix_host_bits(0, family), UINT16_MAX, UINT16_MAX }
		};
	return (struct box){
		{ first, addr_number(&scope->dst.first, family), scope->src_port_first,
		  scope->dst_port_first },
		{ last, addr_number(&scope->dst.last, family), scope->src_port_last,
		  scope->dst_port_last },
	};
}

/* The flows of the current cell, or its first address. */
static struct entry entry_of_cell(const struct walk *walk)
{
	const enum bw_family family = walk->subject.family;
	const u128 *first = walk->cell.first, *last = walk->cell.last;
	const struct bw_addr source = addr_from_number(first[AXIS_SOURCE], family);
	struct entry entry = entry_from_span((struct bw_span){ source, source }, family);

	if (walk->subject.scope.protocol)
		entry.scope = (struct bw_scope){
			.dst = { addr_from_number(first[AXIS_DESTINATION], family),
				 addr_from_number(last[AXIS_DESTINATION], family) },
			.src_port_first = first[AXIS_SOURCE_PORT],
			.src_port_last = last[AXIS_SOURCE_PORT],
			.dst_port_first = first[AXIS_PORT],
			.dst_port_last = last[AXIS_PORT],
			.protocol = walk->subject.scope.protocol,
		};
	return entry;
}

/* Any outcome that drops is graver than a "maybe". */
static unsigned int gravity(uint32_t outcome)
{
	return outcome == BW_APPROXIMATE ? 2 * BW_BANNED - 1 : 2 * outcome;
}

static uint32_t sources_to_try(const struct walk *walk)
{
	if (!walk->tries_each_source)
		return 1;
	return walk->cell.last[AXIS_SOURCE] - walk->cell.first[AXIS_SOURCE] + 1;
}

static struct bw_verdict look_up(const struct walk *walk, const struct bw_flow *flow)
{
	const struct bw_flow source = { .src = flow->src, .family = flow->family };
	struct bw_evidence evidence;
	struct bw_filter filter;

	if (walk->asks_destination || !flow->protocol)
		return filter_lookup(&walk->slots->filter, flow);
	filter = bw_filter_for(&walk->slots->filter, &source);
	evidence = filter_gather(&filter, flow);
	return bw_decide(&evidence, flow);
}

static void try_cell(struct walk *walk)
{
	const struct entry cell = entry_of_cell(walk);
	const uint32_t sources = sources_to_try(walk);
	struct span_verdict *verdict = walk->verdict;
	struct bw_flow flow = entry_to_flow(&cell);
	bool drops = false, passes = false;

	for (uint32_t i = 0; i < sources; i++) {
		struct bw_verdict found;

		flow.src = addr_from_number(walk->cell.first[AXIS_SOURCE] + i, cell.family);
		found = verdict_after_limits(walk->slots, &flow, look_up(walk, &flow));
		if (gravity(found.outcome) > gravity(verdict->gravest.outcome))
			verdict->gravest = found;
		if (!bw_outcome_drops(found.outcome) && !verdict->has_clear) {
			verdict->has_clear = true;
			verdict->clear = cell;
			verdict->clear.src = (struct bw_span){ flow.src, flow.src };
		}
		/* A "maybe" is about one key, and says nothing of a port. */
		if (bw_outcome_drops(found.outcome) && found.outcome != BW_APPROXIMATE)
			drops = true;
		else
			passes = true;
	}
	walk->ports[cell.scope.dst_port_first].drops += drops;
	walk->ports[cell.scope.dst_port_first].passes += passes;
	walk->ports[cell.scope.dst_port_last + 1].drops -= drops;
	walk->ports[cell.scope.dst_port_last + 1].passes -= passes;
}

static int compare_numbers(const void *left, const void *right)
{
	const u128 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static int compare_starts(const void *left, const void *right, void *context)
{
	const struct box *a = left, *b = right;
	const enum axis *axis = context;

	return compare_numbers(&a->first[*axis], &b->first[*axis]);
}

/* Sets @ends to where cells end on @axis, in order, but for the last. Sorts @boxes by start. */
static void find_ends(const struct walk *walk, enum axis axis, struct vec *boxes, struct vec *ends)
{
	const struct box *box;

	vec_for_each(box, boxes) {
		if (box->first[axis] > walk->bounds.first[axis])
			*vec_push(ends, u128) = box->first[axis] - 1;
		if (box->last[axis] < walk->bounds.last[axis])
			*vec_push(ends, u128) = box->last[axis];
	}
	if (ends->count) {
		qsort(ends->items, ends->count, sizeof(u128), compare_numbers);
		qsort_r(boxes->items, boxes->count, sizeof(*box), compare_starts, &axis);
	}
}

static bool has_edge_after(const struct walk *walk, const struct box *box, enum axis axis)
{
	while (++axis < AXES)
		if (box->first[axis] > walk->bounds.first[axis] ||
		    box->last[axis] < walk->bounds.last[axis])
			return true;
	return false;
}

static void forget_ended(struct vec *boxes, enum axis axis, u128 at)
{
	struct box *box, *kept = boxes->items;
	size_t count = 0;

	vec_for_each(box, boxes)
		if (box->last[axis] >= at)
			kept[count++] = *box;
	boxes->count = count;
}

/* Tries each cell along @axis and the later ones. @boxes hold the cell on the earlier axes. */
static int walk_axis(struct walk *walk, enum axis axis, struct vec *boxes,
		     struct error *error) /* NOLINT(misc-no-recursion) */
{
	AUTO_VEC struct vec ends = { 0 }, open = { 0 };
	const struct box *box = boxes->items;
	size_t next_end = 0, next_box = 0;

	walk->steps += 1 + boxes->count;
	if (axis == AXES)
		walk->steps += sources_to_try(walk);
	if (walk->steps > STEPS_MAX)
		return error_fail(
			error,
			"too many entries cross within that; ask about fewer addresses or ports");
	if (axis == AXES) {
		try_cell(walk);
		return 0;
	}
	find_ends(walk, axis, boxes, &ends);
	for (u128 at = walk->bounds.first[axis];; at = walk->cell.last[axis] + 1) {
		const u128 *end = ends.items;

		while (next_end < ends.count && end[next_end] < at)
			next_end++;
		walk->cell.first[axis] = at;
		walk->cell.last[axis] =
			next_end < ends.count ? end[next_end] : walk->bounds.last[axis];
		if (axis == AXIS_PORT && walk->tries_each_port)
			walk->cell.last[axis] = at;
		for (; box && next_box < boxes->count && box[next_box].first[axis] <= at;
		     next_box++)
			if (has_edge_after(walk, &box[next_box], axis))
				*vec_push(&open, struct box) = box[next_box];
		forget_ended(&open, axis, at);
		if (walk_axis(walk, axis + 1, &open, error))
			return -1;
		if (walk->cell.last[axis] == walk->bounds.last[axis])
			return 0;
	}
}

static void add_box(struct walk *walk, const struct entry *entry)
{
	if (reason_applies(entry, &walk->subject))
		*vec_push(&walk->boxes, struct box) = box_of(entry, walk->subject.family);
}

/* The flows of the subject's protocol from all of an address entry. */
static struct entry flows_from(const struct walk *walk, struct entry entry)
{
	if (!entry.scope.protocol)
		entry_limit_ports(&entry, &(struct port_range){ 0, UINT16_MAX,
								walk->subject.scope.protocol });
	return entry;
}

/* A needless edge only costs time, so each entry is also added as a destination. */
static void add_entry(struct walk *walk, const struct entry *entry)
{
	add_box(walk, entry);
	if (walk->asks_destination) {
		const struct entry flows = flows_from(walk, *entry), mirror = entry_mirror(&flows);

		add_box(walk, &mirror);
	}
}

static void add_options(struct walk *walk, const struct list_options *options)
{
	for (uint32_t i = 0; i < options->exempt.count && i < BW_EXEMPT_MAX; i++) {
		const struct entry exempt = entry_from_span(options->exempt.range[i].span,
							    options->exempt.range[i].family);

		add_entry(walk, &exempt);
	}
	for (unsigned int i = 0; walk->subject.scope.protocol && i < options->port_count; i++) {
		struct entry narrowed = walk->subject;

		if (entry_limit_ports(&narrowed, &options->ports[i]))
			add_box(walk, &narrowed);
	}
}

static void add_boxes(struct walk *walk, const struct reasons *reasons)
{
	const struct list *last_list = NULL;
	const struct list_reason *reason;
	const struct allowance *allowance;
	const struct ban *ban;
	struct entry entry;

	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		entry = local_block(i);
		add_entry(walk, &entry);
	}
	for (size_t i = 0; i < ARRAY_SIZE(special_entries); i++)
		if (!entry_parse(special_entries[i], strlen(special_entries[i]), &entry, NULL))
			add_entry(walk, &entry);
	vec_for_each(reason, &reasons->lists) {
		add_entry(walk, &reason->entry);
		if (reason->list != last_list)
			add_options(walk, &reason->list->options);
		last_list = reason->list;
	}
	vec_for_each(ban, &reasons->bans)
		add_entry(walk, &ban->entry);
	vec_for_each(allowance, &reasons->allowances.items)
		add_entry(walk, &allowance->entry);
}

static int choose_tries(struct walk *walk, const struct reasons *reasons, struct error *error)
{
	const enum bw_family family = walk->subject.family;
	const u128 addresses = span_width(&walk->subject.src, family);
	u128 ports = 1;

	walk->tries_each_source = reasons->unrecorded || reasons->approximate;
	walk->tries_each_port = reasons->unrecorded && walk->subject.scope.protocol;
	if (walk->tries_each_port)
		ports += walk->bounds.last[AXIS_PORT] - walk->bounds.first[AXIS_PORT];
	if (!walk->tries_each_source || addresses < (1U << TRIED_BITS_MAX) / ports)
		return 0;
	return error_fail(
		error,
		"the filter is approximate or its lines are not on record, so each address must be tried; ask about a /%u or less%s",
		family_bits(family) - TRIED_BITS_MAX, ports > 1 ? ", and one port" : "");
}

static int walk_family(struct walk *walk, const struct reasons *reasons, struct error *error)
{
	walk->bounds = box_of(&walk->subject, walk->subject.family);
	walk->asks_destination = subject_has_destination(&walk->subject);
	walk->boxes.count = 0;
	add_boxes(walk, reasons);
	if (choose_tries(walk, reasons, error))
		return -1;
	return walk_axis(walk, AXIS_SOURCE, &walk->boxes, error);
}

static void add_port(struct vec *ranges, uint32_t protocol, uint16_t port)
{
	struct port_range *last =
		ranges->count ? (struct port_range *)ranges->items + ranges->count - 1 : NULL;

	if (last && last->protocol == protocol && last->last + 1 == port)
		last->last = port;
	else
		*vec_push(ranges, struct port_range) = (struct port_range){ port, port, protocol };
}

static void add_ports(struct span_verdict *verdict, const struct port_step *steps,
		      uint32_t protocol)
{
	int32_t drops = 0, passes = 0;

	for (uint32_t port = 0; port < PORTS; port++) {
		drops += steps[port].drops;
		passes += steps[port].passes;
		if (drops)
			add_port(passes ? &verdict->partial_ports : &verdict->ports, protocol,
				 port);
	}
}

int span_verdict_find(struct span_verdict *verdict, const struct slots *slots,
		      const struct entry *subject, const struct reasons *reasons,
		      struct error *error)
{
	AUTO_FREE struct port_step *ports = must_calloc(PORTS + 1, sizeof(*ports));
	struct walk walk = { .verdict = verdict, .slots = slots, .ports = ports };
	int result = 0;

	for (enum bw_family family = 0; !result && family < BW_FAMILIES; family++) {
		walk.subject = entry_for_family(subject, family);
		if (walk.subject.family == family)
			result = walk_family(&walk, reasons, error);
	}
	if (subject->scope.protocol)
		add_ports(verdict, ports, subject->scope.protocol);
	vec_free(&walk.boxes);
	return result;
}

void span_verdict_free(struct span_verdict *verdict)
{
	vec_free(&verdict->ports);
	vec_free(&verdict->partial_ports);
}
