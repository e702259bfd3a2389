// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/build.h"

#include "base/message.h"
#include "filter/local.h"
#include "filter/table.h"
#include "image/approx.h"
#include "image/keys.h"
#include "image/ranges.h"
#include "lists/local.h"

#define RANGES_PER_STRAY_HOST 8

struct builder {
	struct image *image;
	uint64_t seed;
	struct classes classes;
	struct keys keys;
	struct approx_keys approx_keys;
	struct ranges ranges;
	struct build_notes *notes;
	bool hosts_as_ranges[BW_FAMILIES];

	/* The list being added. */
	const struct list *list;
	struct bw_rule rule;
	bool approximate;
};

bool list_is_approximate(const struct list *list, const struct approx_request *approx)
{
	return approx_requested(approx) && list->options.mode == BW_MODE_DROP &&
	       !list->options.port_count;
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
		rules[count++].scope = narrowed.scope;
	}
	return classes_intern(&b->classes, rules, count);
}

static uint32_t unscoped_class(struct builder *b)
{
	return classes_intern(&b->classes, &b->rule, 1);
}

/* Returns the local blocks to cut out of @entry. */
static uint32_t note_local(struct builder *b, const struct entry *entry, uint32_t line)
{
	const struct local_touch touch = local_touch(&entry->src, entry->family, &b->list->options);
	struct build_notes *notes = b->notes;

	notes->spared |= touch.spared;
	if (touch.honoured && notes->honoured++ < ARRAY_SIZE(notes->first))
		notes->first[notes->honoured - 1] = (struct build_note){ b->list, *entry, line };
	return touch.spared;
}

BW_INLINE bool key_is_spared(struct builder *b, const struct bw_flow *flow, enum shape shape,
			     size_t index)
{
	struct entry entry;
	uint32_t line;

	if (BW_LIKELY(!bw_addr_is_local(&flow->src, flow->family)))
		return false;
	entry = list_entry(b->list, shape, index, &line);
	return note_local(b, &entry, line);
}

BW_INLINE void add_key(struct builder *b, enum bw_kind kind, struct bw_key key, uint32_t class)
{
	if (b->approximate)
		approx_keys_add(&b->approx_keys, kind, key.hash);
	else
		keys_add(&b->keys, kind, key, class);
}

BW_INLINE void add_hosts(struct builder *b, enum bw_family family)
{
	const struct vec *items = &b->list->items[SHAPE_HOST4 + family];
	const struct item_host4 *host4 = items->items;
	const struct item_host6 *host6 = items->items;
	const uint32_t class = items->count ? class_of(b, &(struct entry){ .family = family }) : 0;

	for (size_t i = 0; i < items->count; i++) {
		const struct bw_flow flow = {
			.src = family == BW_IPV4 ? (struct bw_addr){ { host4[i].addr } } :
						   host6[i].addr,
			.family = family,
		};

		if (key_is_spared(b, &flow, SHAPE_HOST4 + family, i))
			continue;
		if (b->hosts_as_ranges[family] && !b->approximate)
			ranges_add(&b->ranges, &(struct bw_span){ flow.src, flow.src }, family,
				   class);
		else
			add_key(b, BW_HOST4 + family,
				bw_key_flow(&flow, BW_HOST4 + family, b->seed), class);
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
	const struct vec *items = &b->list->items[SHAPE_TUPLE4 + family];
	const struct item_tuple *tuples = items->items;
	const uint32_t class = items->count ? unscoped_class(b) : 0;
	const enum bw_kind kind = BW_TUPLE4 + family;

	for (size_t i = 0; i < items->count; i++) {
		struct bw_flow flow = tuples[i].flow;
		struct bw_key key = bw_key_flow(&flow, kind, b->seed);

		if (!ports_admit(&b->list->options, &flow) ||
		    key_is_spared(b, &flow, SHAPE_TUPLE4 + family, i))
			continue;
		if (kind == BW_TUPLE6 && !b->approximate)
			key.rest = image_append(b->image, &flow, sizeof(flow));
		add_key(b, kind, key, class);
		if (!b->approximate) {
			flow.flags = BW_FLOW_HIDDEN;
			key.hash = bw_key_flow(&flow, kind, b->seed).hash;
			keys_add(&b->keys, BW_HIDDEN4 + family, key, class);
		}
	}
}

static void add_texts(struct builder *b)
{
	const struct vec *bytes = &b->list->text;
	const struct item_text *text;
	uint64_t start = 0;
	uint32_t class;

	if (!b->list->items[SHAPE_TEXT].count)
		return;
	class = unscoped_class(b);
	if (!b->approximate)
		start = (uint64_t)image_append(b->image, bytes->items, bytes->count) *
			BW_LINE_BYTES;
	vec_for_each(text, &b->list->items[SHAPE_TEXT]) {
		struct bw_key key = bw_key_text((const char *)bytes->items + text->offset,
						text->length, b->seed);

		key.rest = (start + text->offset) << BW_TEXT_LENGTH_BITS | text->length;
		add_key(b, BW_TEXT, key, class);
	}
}

static void add_range(struct builder *b, const struct entry *entry, uint32_t line, uint32_t class)
{
	struct bw_span pieces[LOCAL_BLOCKS + 1];
	const unsigned int count =
		local_cut(&entry->src, entry->family, note_local(b, entry, line), pieces);

	for (unsigned int i = 0; i < count; i++)
		ranges_add(&b->ranges, &pieces[i], entry->family, class);
}

static void add_ranges(struct builder *b, enum bw_family family)
{
	struct list_cursor cursor = { .shape = family == BW_IPV4 ? SHAPE_RANGE4 : SHAPE_OTHER };
	uint32_t address_class = 0;

	while (list_next(b->list, &cursor)) {
		struct entry entry;
		uint32_t class;

		if (!entry_has_family(&cursor.entry, family))
			continue;
		entry = entry_for_family(&cursor.entry, family);
		if (!entry.scope.protocol && !address_class)
			address_class = class_of(b, &entry);
		class = entry.scope.protocol ? class_of(b, &entry) : address_class;
		if (class)
			add_range(b, &entry, cursor.line, class);
	}
}

static void select_list(struct builder *b, const struct vec *lists, size_t index,
			const struct approx_request *approx)
{
	b->list = (const struct list *)lists->items + index;
	b->rule = (struct bw_rule){
		.list = index + 1,
		.mode = b->list->options.mode,
	};
	b->approximate = list_is_approximate(b->list, approx);
}

static void write_list_infos(struct image *image, const struct vec *lists)
{
	const uint32_t line =
		image_alloc(image, lines_for(lists->count * sizeof(struct bw_list_info)));
	struct bw_list_info *info = (struct bw_list_info *)image_line(image, line);
	const struct list *list;

	vec_for_each(list, lists) {
		memcpy(info->name, list->name, strnlen(list->name, sizeof(info->name) - 1));
		info->entries = list_count(list);
		info++->mode = list->options.mode;
	}
	image_header(image)->lists = (struct bw_extent){ line, lists->count };
}

/* A few hosts among many prefixes join them in the tree, which saves each packet a lookup. */
static bool hosts_are_strays(const struct vec *lists, enum bw_family family)
{
	uint64_t hosts = 0, ranges = 0;
	const struct list *list;

	vec_for_each(list, lists) {
		hosts += list->items[SHAPE_HOST4 + family].count;
		if (!list->options.port_count)
			ranges += list->items[family == BW_IPV4 ? SHAPE_RANGE4 : SHAPE_OTHER].count;
	}
	return hosts * RANGES_PER_STRAY_HOST <= ranges;
}

/* The keys go first, so that their classes get the low numbers that fit in a slot. */
static int build(struct builder *b, const struct vec *lists, const struct approx_request *approx)
{
	int result;

	write_list_infos(b->image, lists);
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++)
		b->hosts_as_ranges[family] = hosts_are_strays(lists, family);
	for (size_t i = 0; i < lists->count; i++) {
		select_list(b, lists, i, approx);
		add_hosts(b, BW_IPV4);
		add_hosts(b, BW_IPV6);
		add_tuples(b, BW_IPV4);
		add_tuples(b, BW_IPV6);
		add_texts(b);
	}
	result = keys_write(&b->keys, &b->classes, b->image);
	if (result)
		return result;
	keys_free(&b->keys);
	if (approx_keys_write(&b->approx_keys, approx, b->image))
		return -1;

	for (size_t i = 0; i < lists->count; i++) {
		select_list(b, lists, i, approx);
		add_ranges(b, BW_IPV4);
		add_ranges(b, BW_IPV6);
	}
	if (ranges_finish_image(&b->ranges, &b->classes, b->image))
		return -1;
	image_header(b->image)->portable_lines = b->image->lines.count;
	return 0;
}

int image_build(struct image *image, const struct vec *lists, const struct approx_request *approx,
		struct build_notes *notes)
{
	int result;

	if (lists->count > BW_LISTS_MAX)
		return fail("%zu lists are more than the %d that one filter holds; join some files",
			    lists->count, BW_LISTS_MAX);
	do {
		struct builder b = { .image = image,
				     .classes.plain = lists->count,
				     .notes = notes };

		image_start(image);
		b.seed = image_header(image)->seed;
		*notes = (struct build_notes){ 0 };
		result = build(&b, lists, approx);
		classes_free(&b.classes);
		keys_free(&b.keys);
		approx_keys_free(&b.approx_keys);
		ranges_free(&b.ranges);
	} while (result == KEYS_RESEED);
	return result;
}
