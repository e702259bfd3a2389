// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/build.h"

#include "base/error.h"
#include "filter/local.h"
#include "image/approx.h"
#include "image/keys.h"
#include "image/ranges.h"
#include "image/zones.h"
#include "lists/local.h"
#include "lists/spans.h"

#define RANGES_PER_STRAY_HOST 8

struct builder {
	struct image *image;
	bool mirrored; /* it is the image of the destinations */
	struct classes classes;
	struct keys keys;
	struct approx_keys approx_keys;
	struct ranges ranges;
	struct build_notes *notes;
	bool hosts_as_ranges[BW_FAMILIES];
	bool port_rules; /* @ranges gathers the entries that name a protocol, and not the others */
	struct bw_tree trees[BW_FAMILIES]; /* of those others, once they are written */
	bool unsettled;			   /* some host's class leaves out a range that holds it */
	const struct vec *lists;
	const struct approx_request *approx;
	const uint16_t *zones; /* of each list */

	/* The list being added. */
	const struct list *list;
	struct bw_rule rule;
	bool approximate;
};

bool list_is_approximate(const struct list *list, const struct approx_request *approx)
{
	const struct list_options *options = &list->options;

	return approx_requested(approx) && options->mode == BW_MODE_DROP && !options->port_count &&
	       options->match == BW_MATCH_SOURCE && !options->invert && !options->allowlist &&
	       !*options->interfaces.patterns && !options->exempt.count;
}

/* A destination is looked up as the source of the mirrored flow, so its entries are mirrored too.
 */
static struct bw_scope scope_mirror(struct bw_scope scope, const struct entry *entry)
{
	return (struct bw_scope){ entry->scope.protocol ? entry->src : scope.dst,
				  scope.dst_port_first,
				  scope.dst_port_last,
				  scope.src_port_first,
				  scope.src_port_last,
				  scope.protocol };
}

/* The class of the list's entries with this scope, narrowed by its --ports. */
static uint32_t class_of(struct builder *b, const struct entry *entry)
{
	const struct list_options *options = &b->list->options;
	struct bw_rule rules[LIST_PORTS_MAX];
	size_t count = 0;

	for (unsigned int i = 0; i < (options->port_count ?: 1U); i++) {
		struct entry narrowed = *entry;

		if (options->port_count && !entry_limit_ports(&narrowed, &options->ports[i]))
			continue;
		rules[count] = b->rule;
		rules[count++].scope =
			b->mirrored ? scope_mirror(narrowed.scope, entry) : narrowed.scope;
	}
	return classes_intern(&b->classes, rules, count);
}

static uint32_t unscoped_class(struct builder *b)
{
	return classes_intern(&b->classes, &b->rule, 1);
}

static const struct bw_span *judged_span(const struct builder *b, const struct entry *entry)
{
	return b->mirrored && entry->scope.protocol ? &entry->scope.dst : &entry->src;
}

/* Returns the local blocks to cut out of @entry. */
static uint32_t note_local(struct builder *b, const struct entry *entry, uint32_t line)
{
	const struct local_touch touch =
		local_touch(judged_span(b, entry), entry->family, &b->list->options);
	struct build_notes *notes = b->notes;

	notes->spared |= touch.spared;
	if (touch.honoured && notes->honoured++ < ARRAY_SIZE(notes->first))
		notes->first[notes->honoured - 1] = (struct build_note){ b->list, *entry, line };
	return touch.spared;
}

BW_INLINE bool key_is_spared(struct builder *b, const struct bw_flow *flow, enum item_type type,
			     size_t index)
{
	struct entry entry;
	uint32_t line;

	if (BW_LIKELY(!bw_addr_is_local(&flow->src, flow->family)))
		return false;
	entry = list_entry(b->list, type, index, &line);
	return note_local(b, &entry, line);
}

BW_INLINE struct bw_key key_of(const struct builder *b, const struct bw_flow *flow,
			       enum bw_kind kind)
{
	const struct bw_header *header = image_header(b->image);

	if (b->approximate)
		return (struct bw_key){ bw_approx_hash(header, flow, kind), 0 };
	return bw_key_exact(header, flow, kind);
}

BW_INLINE void add_key(struct builder *b, enum bw_kind kind, struct bw_key key, uint32_t class)
{
	if (b->approximate)
		approx_keys_add(&b->approx_keys, kind, key.hash);
	else
		keys_add(&b->keys, kind, key, class);
}

/*
 * Adds to a host's @class that of the ranges around it, so that a lookup which finds the host need
 * not walk the tree. Long chains of rules are not joined, since they could outgrow BW_RULES_MAX.
 */
BW_INLINE uint32_t settle_host(struct builder *b, const struct bw_flow *flow, uint32_t class)
{
	const struct bw_view view = image_view(b->image);
	const uint32_t around =
		bw_tree_find(&view, &b->trees[flow->family], &flow->src, flow->family);

	if (BW_LIKELY(!around))
		return class;
	if (!b->list->options.port_count && classes_is_short(&b->classes, around))
		return classes_union(&b->classes, (uint32_t[]){ class, around }, 2);
	b->unsettled = true;
	return class;
}

BW_INLINE void add_hosts(struct builder *b, enum bw_family family, bool as_ranges)
{
	const struct vec *items = &b->list->items[ITEM_HOST4 + family];
	const struct item_host4 *host4 = items->items;
	const struct item_host6 *host6 = items->items;
	const enum bw_kind kind = BW_HOST4 + family;
	uint32_t class;

	if (!items->count || as_ranges != (b->hosts_as_ranges[family] && !b->approximate))
		return;
	class = class_of(b, &(struct entry){ .family = family });
	for (size_t i = 0; i < items->count; i++) {
		const struct bw_flow flow = {
			.src = family == BW_IPV4 ? (struct bw_addr){ { host4[i].addr } } :
						   host6[i].addr,
			.family = family,
		};

		if (key_is_spared(b, &flow, ITEM_HOST4 + family, i))
			continue;
		if (as_ranges)
			ranges_add(&b->ranges, &(struct bw_span){ flow.src, flow.src }, family,
				   class);
		else if (b->approximate)
			approx_keys_add(&b->approx_keys, kind, key_of(b, &flow, kind).hash);
		else if (family == BW_IPV4)
			keys_add_host4(&b->keys, flow.src.word[0], settle_host(b, &flow, class));
		else
			keys_add(&b->keys, kind, key_of(b, &flow, kind),
				 settle_host(b, &flow, class));
	}
}

static bool ports_admit(const struct list_options *options, const struct bw_flow *flow)
{
	for (unsigned int i = 0; i < options->port_count; i++) {
		struct entry entry = entry_from_flow(flow);

		if (entry_limit_ports(&entry, &options->ports[i]))
			return true;
	}
	return !options->port_count;
}

/* An exact tuple gets a second key, which a packet that hides its ports will find. */
static void add_tuples(struct builder *b, enum bw_family family)
{
	const struct vec *items = &b->list->items[ITEM_TUPLE4 + family];
	const struct item_tuple *tuples = items->items;
	const uint32_t class = items->count ? unscoped_class(b) : 0;
	const enum bw_kind kind = BW_TUPLE4 + family;

	for (size_t i = 0; i < items->count; i++) {
		struct bw_flow flow =
			b->mirrored ? bw_flow_mirror(&tuples[i].flow) : tuples[i].flow;
		struct bw_key key = key_of(b, &flow, kind);

		if (!ports_admit(&b->list->options, &tuples[i].flow) ||
		    key_is_spared(b, &flow, ITEM_TUPLE4 + family, i))
			continue;
		if (kind == BW_TUPLE6 && !b->approximate)
			key.rest = image_append(b->image, &flow, sizeof(flow));
		add_key(b, kind, key, class);
		if (!b->approximate) {
			flow.flags = BW_FLOW_HIDES_PORTS;
			key.hash = key_of(b, &flow, kind).hash;
			keys_add(&b->keys, BW_PAIRS4 + family, key, class);
		}
	}
}

static void add_texts(struct builder *b)
{
	const struct vec *bytes = &b->list->text;
	const struct item_text *text;
	uint64_t start = 0;
	uint32_t class;

	if (!b->list->items[ITEM_TEXT].count || b->mirrored)
		return;
	class = unscoped_class(b);
	if (!b->approximate)
		start = (uint64_t)image_append(b->image, bytes->items, bytes->count) *
			BW_LINE_BYTES;
	vec_for_each(text, &b->list->items[ITEM_TEXT]) {
		const struct bw_header *header = image_header(b->image);
		const char *at = (const char *)bytes->items + text->offset;
		const struct bw_key key = {
			b->approximate ? bw_approx_hash_text(header, at, text->length) :
					 bw_key_text(at, text->length, header->seed).hash,
			(start + text->offset) << BW_TEXT_LENGTH_BITS | text->length,
		};

		add_key(b, BW_TEXT, key, class);
	}
}

static void add_range(struct builder *b, const struct entry *entry, uint32_t line, uint32_t class)
{
	struct bw_span pieces[LOCAL_BLOCKS + 1];
	const unsigned int count =
		local_cut(judged_span(b, entry), entry->family, note_local(b, entry, line), pieces);

	for (unsigned int i = 0; i < count; i++)
		ranges_add(&b->ranges, &pieces[i], entry->family, class);
}

static void add_ranges(struct builder *b, enum bw_family family)
{
	const bool has_ports = b->list->options.port_count;
	const bool ipv4_ranges = family == BW_IPV4 && has_ports == b->port_rules;
	struct list_cursor cursor = { .type = ipv4_ranges ? ITEM_RANGE4 : ITEM_OTHER };
	uint32_t address_class = 0;

	while (list_next(b->list, &cursor)) {
		struct entry entry;
		uint32_t class;

		if (!entry_has_family(&cursor.entry, family) ||
		    (has_ports || cursor.entry.scope.protocol) != b->port_rules)
			continue;
		entry = entry_for_family(&cursor.entry, family);
		if (!entry.scope.protocol && !address_class)
			address_class = class_of(b, &entry);
		class = entry.scope.protocol ? class_of(b, &entry) : address_class;
		if (class)
			add_range(b, &entry, cursor.line, class);
	}
}

static void add_complement(struct builder *b, enum bw_family family)
{
	AUTO_SPANS struct spans rest = local_complement(b->list, family);
	const struct entry entry =
		entry_from_span(prefix_span(&(struct bw_addr){ { 0 } }, 0, family), family);
	const uint32_t class = class_of(b, &entry);
	const struct bw_span *span;

	vec_for_each(span, &rest.items)
		ranges_add(&b->ranges, span, family, class);
}

static bool judges(const struct list *list, bool destinations)
{
	return !list->options.allowlist &&
	       list->options.match != (destinations ? BW_MATCH_SOURCE : BW_MATCH_DESTINATION);
}

/* False if the list has no part in this image. A packet that leaves is never a reply. */
static bool select_list(struct builder *b, size_t index)
{
	b->list = (const struct list *)b->lists->items + index;
	b->rule = (struct bw_rule){
		.list = index + 1,
		.mode = b->list->options.mode & (b->mirrored ? BW_MODE_COUNT : ~0U),
		.zone = b->zones[index],
	};
	b->approximate = list_is_approximate(b->list, b->approx);
	return judges(b->list, b->mirrored);
}

static void write_list_infos(const struct builder *b)
{
	const uint32_t count = b->lists->count;
	const uint32_t line = image_alloc(b->image, lines_for(count * sizeof(struct bw_list_info)));
	struct bw_list_info *info = (struct bw_list_info *)image_line(b->image, line);
	const struct list *list = b->lists->items;

	for (uint32_t i = 0; i < count; i++, list++, info++) {
		memcpy(info->name, list->name, strnlen(list->name, sizeof(info->name) - 1));
		info->entries = list_count(list);
		info->mode = list->options.mode;
		info->zone = b->zones[i];
		info->match = list->options.match;
		info->inverted = list->options.invert;
	}
	image_header(b->image)->lists = (struct bw_extent){ line, count };
}

/* A few hosts among many prefixes join them in the tree, which saves each packet a lookup. */
static bool hosts_are_strays(const struct builder *b, enum bw_family family)
{
	uint64_t hosts = 0, ranges = 0;
	const struct list *list;

	vec_for_each(list, b->lists) {
		if (!judges(list, b->mirrored) || list->options.invert)
			continue;
		hosts += list->items[ITEM_HOST4 + family].count;
		if (!list->options.port_count)
			ranges += list->items[family == BW_IPV4 ? ITEM_RANGE4 : ITEM_OTHER].count;
	}
	return hosts * RANGES_PER_STRAY_HOST <= ranges;
}

/* Gathers in @b->ranges the entries of all lists that name a protocol, or else the others. */
static void add_all_ranges(struct builder *b, bool port_rules)
{
	b->port_rules = port_rules;
	for (size_t i = 0; i < b->lists->count; i++) {
		if (!select_list(b, i))
			continue;
		for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
			const bool addresses_too = !!b->list->options.port_count == port_rules;

			if (addresses_too && b->list->options.invert)
				add_complement(b, family);
			if (b->list->options.invert)
				continue;
			if (addresses_too)
				add_hosts(b, family, true);
			add_ranges(b, family);
		}
	}
}

static int write_keys(struct builder *b, uint32_t attempt, struct error *error)
{
	int result;

	for (size_t i = 0; i < b->lists->count; i++) {
		if (!select_list(b, i) || b->list->options.invert)
			continue;
		add_hosts(b, BW_IPV4, false);
		add_hosts(b, BW_IPV6, false);
		add_tuples(b, BW_IPV4);
		add_tuples(b, BW_IPV6);
		add_texts(b);
	}
	result = keys_write(&b->keys, &b->classes, b->image, attempt, error);
	keys_free(&b->keys);
	return result ?: approx_keys_write(&b->approx_keys, b->approx, b->image, error);
}

/*
 * The ranges go before the hosts, whose classes include them. The port rules go last, so that their
 * many classes leave the low numbers, which fit in a slot, to the keys.
 */
static int build(struct builder *b, uint32_t attempt, struct error *error)
{
	struct bw_scoped scoped = { 0 };
	struct bw_classes classes;
	struct bw_header *header;
	int result;

	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++)
		b->hosts_as_ranges[family] = hosts_are_strays(b, family);
	add_all_ranges(b, false);
	result = ranges_write_trees(&b->ranges, &b->classes, b->image, b->trees, error);
	if (!result)
		result = write_keys(b, attempt, error);
	if (result)
		return result;
	add_all_ranges(b, true);
	ranges_mark_ports(&b->ranges, &b->classes, &scoped);
	if (ranges_write_trees(&b->ranges, &b->classes, b->image, scoped.tree, error))
		return -1;
	classes = classes_write(&b->classes, b->image);
	image_end_page(b->image);
	header = image_header(b->image);
	header->ranges = (struct bw_ranges){ { b->trees[BW_IPV4], b->trees[BW_IPV6] }, classes };
	header->hosts_settled = !b->unsettled;
	header->scoped = scoped;
	header->portless = classes_are_portless(&b->classes);
	return 0;
}

/* @plan has what stays the same from one seed to the next. */
static int build_side(struct builder plan, struct error *error)
{
	const struct build_notes before = *plan.notes;
	int result = KEYS_RESEED;

	for (uint32_t attempt = 0; result == KEYS_RESEED; attempt++) {
		struct builder b = plan;

		b.classes.plain = b.lists->count;
		*b.notes = before;
		image_start(b.image);
		/* The keys' hashes depend on it. */
		image_header(b.image)->approx.scattered = approx_must_scatter(b.approx);
		if (!b.mirrored)
			write_list_infos(&b);
		result = build(&b, attempt, error);
		classes_free(&b.classes);
		keys_free(&b.keys);
		approx_keys_free(&b.approx_keys);
		ranges_free(&b.ranges);
	}
	return result;
}

static int add_destinations(struct builder plan, struct error *error)
{
	AUTO_IMAGE struct image inner = { 0 };
	struct image *outer = plan.image;
	const struct list *list;
	uint32_t line;

	vec_for_each(list, plan.lists)
		plan.mirrored |= judges(list, true);
	if (!plan.mirrored)
		return 0;
	plan.image = &inner;
	if (build_side(plan, error))
		return -1;
	line = image_append(outer, inner.lines.items, inner.lines.count * BW_LINE_BYTES);
	image_header(outer)->destinations = (struct bw_extent){ line, inner.lines.count };
	return 0;
}

static bool has_only_addresses(const struct list *list)
{
	for (struct list_cursor at = { .type = ITEM_TUPLE4 }; list_next(list, &at);)
		if (at.entry.scope.protocol)
			return false;
	return !list->items[ITEM_TEXT].count;
}

int image_build(struct image *image, const struct vec *lists, const struct approx_request *approx,
		struct build_notes *notes, struct error *error)
{
	uint16_t zone_of[BW_LISTS_MAX];
	const struct builder plan = {
		.image = image, .notes = notes, .lists = lists, .approx = approx, .zones = zone_of
	};
	AUTO_ZONES struct zones zones = { 0 };

	if (lists->count > BW_LISTS_MAX)
		return error_fail(
			error,
			"%zu lists are more than the %d that one filter holds; join some files",
			lists->count, BW_LISTS_MAX);
	for (size_t i = 0; i < lists->count; i++) {
		const struct list *list = (const struct list *)lists->items + i;
		const int zone = zones_intern(&zones, &list->options, error);

		if (zone < 0)
			return -1;
		if (list->options.invert && !has_only_addresses(list))
			return error_fail(
				error,
				"%s is inverted, so it can hold only addresses, and no flow or text key",
				list->name);
		zone_of[i] = zone;
	}
	*notes = (struct build_notes){ 0 };
	if (build_side(plan, error) || add_destinations(plan, error) ||
	    zones_write(&zones, image, error))
		return -1;
	image_end_page(image);
	image_header(image)->portable_lines = image->lines.count;
	return 0;
}
