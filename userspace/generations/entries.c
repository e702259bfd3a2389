// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/entries.h"

#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lists/diff.h"
#include "lists/groups.h"
#include "lists/slice.h"

#define MAGIC_WHOLE 0x31656c6f68777762ULL  /* "bwwhole1" */
#define MAGIC_PACKED 0x31646b6361707762ULL /* "bwpackd1" */
#define ALIGNMENT 8
#define CHAIN_MAX 100000

/*
 * One list follows, or two if the file is packed. Each is a struct list_sizes, the path, each
 * type's items and the starts of their groups, the text, the size of the remarks, and those. Each
 * part is padded to ALIGNMENT.
 */
struct heading {
	uint64_t magic;
	uint64_t inputs;
	uint64_t base;
};

static uint64_t hosts4_digest(const struct vec *items)
{
	const struct item_host4 *host = items->items;
	uint64_t sum = 0;

	for (size_t i = 0; i < items->count; i++)
		sum += XXH3_64bits(&host[i].addr, sizeof(host[i].addr));
	return sum;
}

uint64_t entries_digest(const struct list *list)
{
	const uint64_t name = XXH3_64bits(list->name, strlen(list->name));
	uint64_t sums[ITEM_TYPES] = { [ITEM_HOST4] = hosts4_digest(&list->items[ITEM_HOST4]) };

	for (enum item_type type = ITEM_HOST4 + 1; type < ITEM_TYPES; type++) {
		for (size_t i = 0; i < list->items[type].count; i++) {
			const struct slice bytes = list_item_bytes(list, type, i);

			sums[type] += XXH3_64bits(bytes.at, slice_length(bytes));
		}
	}
	return XXH3_64bits_withSeed(sums, sizeof(sums), name) ?: 1;
}

/* What the parts of one list point into. */
struct layout {
	struct list_sizes sizes;
	uint64_t remark_bytes;
	void *items[ITEM_TYPES];
	struct groups groups[ITEM_TYPES];
};

static void layout_free(struct layout *layout)
{
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		free(layout->items[type]);
}

#define AUTO_LAYOUT __attribute__((cleanup(layout_free)))

static void add_part(struct vec *parts, const void *bytes, size_t size)
{
	static char padding[ALIGNMENT];

	*vec_push(parts, struct iovec) = (struct iovec){ (void *)bytes, size };
	*vec_push(parts, struct iovec) = (struct iovec){ padding, roundup(size, ALIGNMENT) - size };
}

static void add_list(struct vec *parts, struct layout *layout, const struct list *list)
{
	const char *path = list->path ?: list->name;

	layout->sizes.path_bytes = strlen(path) + 1;
	layout->sizes.text_bytes = list->text.count;
	layout->remark_bytes = list->remarks.count;
	add_part(parts, &layout->sizes, sizeof(layout->sizes));
	add_part(parts, path, layout->sizes.path_bytes);
	for (enum item_type type = 0; type < ITEM_TYPES; type++) {
		const size_t count = list->items[type].count;

		layout->sizes.count[type] = count;
		if (!count)
			continue;
		layout->items[type] = groups_make(list, type, &layout->groups[type]);
		add_part(parts, layout->items[type], count * item_size(type));
		add_part(parts, layout->groups[type].start,
			 (groups_count(count) + 1) * sizeof(uint32_t));
	}
	add_part(parts, list->text.items, list->text.count);
	add_part(parts, &layout->remark_bytes, sizeof(layout->remark_bytes));
	add_part(parts, list->remarks.items, list->remarks.count);
}

void entries_write(uint64_t digest, const struct list *list, uint64_t inputs, struct error *error)
{
	const struct heading heading = { MAGIC_WHOLE, inputs, 0 };
	AUTO_LAYOUT struct layout layout = { 0 };
	AUTO_VEC struct vec parts = { 0 };

	add_part(&parts, &heading, sizeof(heading));
	add_list(&parts, &layout, list);
	state_file_write(STATE_ENTRIES, digest, parts.items, parts.count, error);
}

const void *unread_take(struct unread *unread, uint64_t count, size_t size)
{
	const char *start = unread->at;
	size_t taken;

	if (!start || count > unread->size / size) {
		unread->at = NULL;
		return NULL;
	}
	taken = MIN(roundup(count * size, ALIGNMENT), unread->size);
	unread->at += taken;
	unread->size -= taken;
	return start;
}

static struct vec take_array(struct unread *unread, uint64_t count, size_t size)
{
	return (struct vec){ (void *)unread_take(unread, count, size), count, 0 };
}

bool unread_take_list(struct unread *unread, const struct list_sizes *sizes, struct list *list)
{
	list->path = (char *)unread_take(unread, sizes->path_bytes, 1);
	for (enum item_type type = 0; type < ITEM_TYPES; type++) {
		list->items[type] = take_array(unread, sizes->count[type], item_size(type));
		if (sizes->count[type])
			unread_take(unread, groups_count(sizes->count[type]) + 1, sizeof(uint32_t));
	}
	list->text = take_array(unread, sizes->text_bytes, 1);
	return unread->at && list->path && memchr(list->path, '\0', sizes->path_bytes);
}

bool unread_take_remarks(struct unread *unread, struct list *list)
{
	const uint64_t *size = unread_take(unread, 1, sizeof(*size));

	list->remarks = take_array(unread, size ? *size : 0, 1);
	return unread->at;
}

static bool take_list(struct unread *unread, struct list *list)
{
	const struct list_sizes *sizes = unread_take(unread, 1, sizeof(*sizes));

	return sizes && unread_take_list(unread, sizes, list) && unread_take_remarks(unread, list);
}

static bool take_file(struct entries *entries)
{
	struct unread unread = { entries->file.bytes, entries->file.size };
	const struct heading *heading = unread_take(&unread, 1, sizeof(*heading));

	if (!heading || (heading->magic != MAGIC_WHOLE && heading->magic != MAGIC_PACKED))
		return false;
	entries->inputs = heading->inputs;
	entries->base = heading->base;
	entries->is_packed = heading->magic == MAGIC_PACKED;
	return take_list(&unread, &entries->list) &&
	       (!entries->is_packed || take_list(&unread, &entries->lacking));
}

bool entries_open(struct entries *entries, uint64_t digest)
{
	return state_file_open(&entries->file, STATE_ENTRIES, digest) && take_file(entries);
}

bool entries_open_unchecked(struct entries *entries, uint64_t digest)
{
	return state_file_open_unchecked(&entries->file, STATE_ENTRIES, digest) &&
	       take_file(entries);
}

void entries_close(struct entries *entries)
{
	state_file_close(&entries->file);
	*entries = (struct entries){ 0 };
}

static void append_without_lines(struct list *to, const struct list *from)
{
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		for (size_t i = 0; i < from->items[type].count; i++)
			list_add_item(to, from, type, i);
}

bool entries_unpack(struct list *list, uint64_t digest)
{
	AUTO_LIST struct list held = { 0 }, lacking = { 0 };

	for (size_t steps = 0; digest; steps++) {
		AUTO_ENTRIES struct entries entries = { 0 };

		if (steps == CHAIN_MAX || !entries_open(&entries, digest))
			return false;
		if (!list->path)
			list->path = must(strdup(entries.list.path));
		append_without_lines(&held, &entries.list);
		append_without_lines(&lacking, &entries.lacking);
		digest = entries.base;
	}
	list_subtract(&held, &lacking, list);
	return true;
}

static bool is_whole(uint64_t digest)
{
	AUTO_ENTRIES struct entries entries = { 0 };

	return entries_open_unchecked(&entries, digest) && !entries.is_packed;
}

void entries_pack(uint64_t digest, uint64_t base)
{
	AUTO_LIST struct list beyond = { 0 }, lacking = { 0 };
	AUTO_ENTRIES struct entries own = { 0 }, later = { 0 };
	AUTO_LAYOUT struct layout first = { 0 }, second = { 0 };
	struct heading heading = { MAGIC_PACKED, 0, 0 };
	AUTO_VEC struct vec parts = { 0 };

	if (!base || !is_whole(digest) || !entries_open(&own, digest))
		return;
	if (is_whole(base) && entries_open(&later, base)) {
		list_subtract(&own.list, &later.list, &beyond);
		list_subtract(&later.list, &own.list, &lacking);
		heading.base = base;
	}
	if (!heading.base || list_count(&beyond) + list_count(&lacking) >= list_count(&own.list)) {
		list_free(&beyond);
		list_free(&lacking);
		append_without_lines(&beyond, &own.list);
		heading.base = 0;
	}
	beyond.path = must(strdup(own.list.path));
	add_part(&parts, &heading, sizeof(heading));
	add_list(&parts, &first, &beyond);
	add_list(&parts, &second, &lacking);
	state_file_rewrite(STATE_ENTRIES, digest, parts.items, parts.count);
}

struct run entries_group(const struct list *list, enum item_type type, uint32_t group)
{
	const struct vec *items = &list->items[type];
	const uint32_t *start;

	if (!items->count)
		return (struct run){ 0, 0 };
	start = (const void *)((const char *)items->items +
			       roundup(items->count * item_size(type), ALIGNMENT));
	return (struct run){ start[group], MIN(start[group + 1], items->count) };
}

void entries_runs_near(const struct list *list, enum item_type type, const struct entry *subject,
		       struct run runs[RUNS_NEAR])
{
	const struct bw_flow flow = { .src = subject->src.first, .family = subject->family };
	const size_t count = list->items[type].count;
	const uint32_t group = group_of_source(count, type, &flow);

	runs[0] = (struct run){ 0, count };
	runs[1] = (struct run){ 0, 0 };
	if (!span_is_host(&subject->src))
		return;
	runs[0] = entries_group(list, type, group);
	if (type >= ITEM_RANGE4 && group != GROUP_OF_WIDE_RANGES)
		runs[1] = entries_group(list, type, GROUP_OF_WIDE_RANGES);
}
