// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/groups.h"

#include <sys/param.h>

#include "keys/text.h"
#include "lists/slice.h"

#define ITEMS_PER_GROUP 2048
#define GOLDEN_RATIO 0x9e3779b1U

uint32_t groups_count(size_t items)
{
	return MIN(items / ITEMS_PER_GROUP + 1, GROUPS_MAX);
}

static uint32_t host_tag(const struct bw_addr *addr)
{
	return addr->word[0] + 3 * addr->word[1] + 5 * addr->word[2] + 7 * addr->word[3];
}

/* The /16, or for IPv6 the /32, that a range lies in; or 0. */
static uint32_t range_tag(uint32_t first, uint32_t last, uint32_t family)
{
	const unsigned int shift = family == BW_IPV4 ? 16 : 0;

	return first >> shift == last >> shift ? first >> shift : 0;
}

static uint32_t text_tag(struct slice text)
{
	return bw_key_text(text.at, slice_length(text), 0).hash >> 32;
}

static uint32_t group_of_tag(uint32_t tag, uint32_t count)
{
	return bw_scale(tag * GOLDEN_RATIO, count);
}

BW_INLINE uint32_t item_tag(const struct list *list, enum item_type type, size_t index)
{
	const void *items = list->items[type].items;
	const struct item_range4 *range4;
	const struct entry *other;

	switch (type) {
	case ITEM_HOST4:
		return ((const struct item_host4 *)items)[index].addr;
	case ITEM_HOST6:
		return host_tag(&((const struct item_host6 *)items)[index].addr);
	case ITEM_TEXT:
		return text_tag(list_item_bytes(list, type, index));
	case ITEM_RANGE4:
		range4 = (const struct item_range4 *)items + index;
		return range_tag(range4->first, range4->last, BW_IPV4);
	case ITEM_OTHER:
		other = &((const struct item_other *)items)[index].entry;
		return range_tag(other->src.first.word[0], other->src.last.word[0], other->family);
	default:
		return host_tag(&((const struct item_tuple *)items)[index].flow.src);
	}
}

BW_INLINE void *make(const struct list *list, enum item_type type, size_t size,
		     struct groups *groups)
{
	const size_t items = list->items[type].count;
	const uint32_t count = groups_count(items);
	const char *from = list->items[type].items;
	char *to = must_calloc(items, size);
	struct groups next = { { 0 } };

	for (size_t i = 0; i < items; i++)
		next.start[group_of_tag(item_tag(list, type, i), count) + 1]++;
	for (uint32_t group = 0; group < count; group++)
		next.start[group + 1] += next.start[group];
	*groups = next;
	for (size_t i = 0; i < items; i++)
		memcpy(to + next.start[group_of_tag(item_tag(list, type, i), count)]++ * size,
		       from + i * size, size);
	return to;
}

/* Most large lists are IPv4 hosts, so those get code of their own. */
void *groups_make(const struct list *list, enum item_type type, struct groups *groups)
{
	if (type == ITEM_HOST4)
		return make(list, ITEM_HOST4, sizeof(struct item_host4), groups);
	return make(list, type, item_size(type), groups);
}

uint32_t group_of_source(size_t items, enum item_type type, const struct bw_flow *flow)
{
	const uint32_t word = flow->src.word[0];

	return group_of_tag(type < ITEM_RANGE4 ? host_tag(&flow->src) :
						 range_tag(word, word, flow->family),
			    groups_count(items));
}

uint32_t group_of_text(size_t items, const char *text, size_t length)
{
	return group_of_tag(text_tag((struct slice){ text, text + length }), groups_count(items));
}
