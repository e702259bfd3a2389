// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/exceptions.h"

#include <stdlib.h>

#include "lists/spans.h"

/* Bounds the time and the pieces that a file of nested exceptions can cost. */
#define COMPARISONS_MAX 20000000

struct exception {
	struct bw_span span;
	enum bw_family family;
	enum reach reach;
	uint32_t earlier[ITEM_TYPES]; /* how many items came before it */
	struct bw_addr furthest;      /* the last address of it and all that sort before it */
};

static void push_exception(struct reader *reader, const struct entry *entry, enum reach reach)
{
	struct exception *exception = vec_push(&reader->exceptions, struct exception);

	*exception =
		(struct exception){ .span = entry->src, .family = entry->family, .reach = reach };
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		exception->earlier[type] = reader->list.items[type].count;
}

void exceptions_add(struct reader *reader, const struct entry *entry, enum reach reach)
{
	if (!entry->scope.protocol)
		push_exception(reader, entry, reach);
	reader_pass(reader, entry);
}

void exceptions_add_row(struct reader *reader, const struct scanned *scanned, enum action action,
			enum reach reach)
{
	const bool allow_file = reader_allows(reader);

	if (allow_file && action == ACTION_BLOCK)
		reader_refuse(
			reader, reader->line,
			"this row says to block, in an allow file; list the allowed entries alone");
	else if (action == ACTION_EXCEPT || (action >= ACTION_OK && !allow_file))
		exceptions_add(reader, &scanned->entry, reach);
	else
		reader_add(reader, scanned);
}

void exceptions_add_all(struct reader *reader, enum reach reach)
{
	const struct entry all = { .family = ENTRY_BOTH_FAMILIES };

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct entry whole = entry_for_family(&all, family);

		push_exception(reader, &whole, reach);
	}
	reader_pass(reader, NULL);
}

static int compare_exceptions(const void *left, const void *right)
{
	const struct exception *a = left, *b = right;

	if (a->family != b->family)
		return a->family < b->family ? -1 : 1;
	return bw_addr_less(&b->span.first, &a->span.first) -
	       bw_addr_less(&a->span.first, &b->span.first);
}

static void sort_exceptions(struct vec *exceptions)
{
	struct exception *all = exceptions->items;

	qsort(all, exceptions->count, sizeof(*all), compare_exceptions);
	for (size_t i = 0; i < exceptions->count; i++) {
		const bool nested = i && all[i - 1].family == all[i].family &&
				    bw_addr_less(&all[i].span.last, &all[i - 1].furthest);

		all[i].furthest = nested ? all[i - 1].furthest : all[i].span.last;
	}
}

/* The first exception that can overlap @entry. */
static size_t first_candidate(const struct vec *exceptions, const struct entry *entry)
{
	const struct exception *all = exceptions->items;
	size_t low = 0, high = exceptions->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (all[middle].family == entry->family ?
			    bw_addr_less(&all[middle].furthest, &entry->src.first) :
			    all[middle].family < entry->family)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool reaches(const struct exception *exception, const struct list_cursor *cursor)
{
	const struct bw_span *span = &cursor->entry.src;
	const bool earlier = cursor->index <= exception->earlier[cursor->type];
	const bool equal = !memcmp(span, &exception->span, sizeof(*span));

	switch (exception->reach) {
	case REACH_LATER:
		return !earlier;
	case REACH_EARLIER:
		return earlier;
	case REACH_EARLIER_EQUAL:
		return earlier && equal;
	case REACH_AROUND:
		return !span_covers(&exception->span, span);
	case REACH_ALL:
		return true;
	default:
		return equal || !span_covers(&exception->span, span);
	}
}

/* Returns the number of exceptions that it looked at. */
static size_t find_holes(const struct vec *exceptions, const struct list_cursor *cursor,
			 struct spans *holes)
{
	const struct entry *entry = &cursor->entry;
	const struct exception *all = exceptions->items;
	const size_t first = first_candidate(exceptions, entry);
	size_t i = first;

	for (; i < exceptions->count && all[i].family == entry->family &&
	       !bw_addr_less(&entry->src.last, &all[i].span.first);
	     i++)
		if (span_overlaps(&all[i].span, &entry->src) && reaches(&all[i], cursor))
			spans_add(holes, &all[i].span);
	return i - first;
}

static void add_remainder(struct list *list, struct list_cursor *cursor, struct spans *holes)
{
	const struct spans whole = { { &cursor->entry.src, 1, 1 }, holes->family };
	AUTO_SPANS struct spans pieces = { 0 };
	struct entry entry = cursor->entry;
	const struct bw_span *piece;

	spans_merge(holes);
	pieces = spans_subtract(&whole, holes);
	vec_for_each(piece, &pieces.items) {
		entry.src = *piece;
		list_add(list, &entry, cursor->line);
	}
}

void exceptions_apply(struct reader *reader)
{
	struct list_cursor cursor = { 0 };
	struct list kept = { 0 };
	uint64_t comparisons = 0;

	if (!reader->exceptions.count)
		return;
	sort_exceptions(&reader->exceptions);
	while (!reader->refused && list_next(&reader->list, &cursor)) {
		AUTO_SPANS struct spans holes = { .family = cursor.entry.family };

		comparisons += find_holes(&reader->exceptions, &cursor, &holes) ?: 1;
		if (holes.items.count)
			add_remainder(&kept, &cursor, &holes);
		else
			list_add(&kept, &cursor.entry, cursor.line);
		if (--comparisons > COMPARISONS_MAX)
			reader_refuse(
				reader, 0,
				"its exceptions overlap its entries past the limit of %d times; move them to an --allow file",
				COMPARISONS_MAX);
	}
	kept.remarks = reader->list.remarks;
	reader->list.remarks = (struct vec){ 0 };
	list_free(&reader->list);
	reader->list = kept;
}
