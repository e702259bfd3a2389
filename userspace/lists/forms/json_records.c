// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/json_records.h"

#include <sys/param.h>

#include "lists/sizes.h"

/* With no rows to choose, a long array's entries do not wait for the object around it to end. */
#define WAITING_MAX 4096

static uint64_t entry_count(const struct records *records)
{
	return records->done + records->waiting.count;
}

/* The entry of this number, or NULL if it no longer waits. */
static struct waiting *find_waiting(const struct records *records, uint64_t number)
{
	return number >= records->done && number < entry_count(records) ?
		       (struct waiting *)records->waiting.items + (number - records->done) :
		       NULL;
}

static void keep(struct kept_value *kept, struct member *member, struct slice text)
{
	kept->member = member;
	kept->length = MIN(slice_length(text), sizeof(kept->text) - SLICE_PADDING);
	memset(mempcpy(kept->text, text.at, kept->length), 0, SLICE_PADDING);
}

static struct slice kept_text(const struct kept_value *kept)
{
	return (struct slice){ kept->text, kept->text + (kept->member ? kept->length : 0) };
}

void records_flush(struct records *records)
{
	struct reader *reader = records->reader;
	const char *comments = records->comments.items;
	const uint32_t line = reader->line;
	struct waiting *entry;

	vec_for_each(entry, &records->waiting) {
		for (size_t depth = records->depth; depth; depth--)
			if (records->frames[depth].first <= records->done)
				facts_merge(&entry->facts, &records->frames[depth].facts);
		records->done++;
		reader->line = entry->line;
		selection_add(reader, &entry->scanned, &entry->facts,
			      entry->comment ? slice_of(comments + entry->comment - 1) :
					       slice_of(""));
	}
	reader->line = line;
	records->waiting.count = records->comments.count = 0;
}

static void flush_if_long(struct records *records)
{
	if (entry_count(records) - MAX(records_top(records)->first, records->done) >= WAITING_MAX &&
	    !records->reader->selection.count)
		records_flush(records);
}

void records_refuse_ambiguous(struct records *records, const struct member *a,
			      const struct member *b)
{
	reader_refuse(
		records->reader, records->reader->line,
		"ambiguous: both \"%s\" and \"%s\" hold addresses; choose with --column NAME, or with --column FIRST-LAST if they are the ends of a range",
		a->name, b->name);
}

void records_open(struct records *records, bool is_object)
{
	/* GCC clears this many bytes with a string instruction, which is slower than a copy. */
	static struct frame blank;
	const struct frame *outer = records_top(records);
	struct frame *frame = &records->frames[++records->depth];

	memcpy(frame, &blank, offsetof(struct frame, last));
	frame->last.member = frame->size.member = frame->number.member = frame->comment.member =
		NULL;
	frame->member = outer->member;
	frame->is_object = is_object;
	frame->is_record = !outer->is_object || outer->under_address;
	frame->ignored = outer->ignored;
	frame->chosen = outer->chosen;
	frame->first = entry_count(records) - outer->under_address;
	frame->own = outer->under_address ? entry_count(records) : 0;
}

void records_add(struct records *records, const struct scanned *scanned)
{
	struct frame *frame = records_top(records);
	struct waiting *entry;

	if (!frame->is_object || frame->under_address)
		flush_if_long(records);
	entry = vec_push(&records->waiting, struct waiting);
	entry->scanned = *scanned;
	entry->line = records->reader->line;
	entry->met = entry->comment = 0;
	entry->facts = (struct facts){ 0 };
	frame->values++;
	frame->own = entry_count(records);
	frame->own_member = frame->member;
}

void records_note(struct records *records, struct slice text, bool is_number)
{
	struct frame *frame = records_top(records);
	struct member *member = frame->member;
	const enum role role = member->role;

	frame->values++;
	if (frame->under_address) {
		struct waiting *own = find_waiting(records, frame->own - 1);

		own->facts.verdict =
			verdict_of(text) == VERDICT_ALLOW ? VERDICT_ALLOW : VERDICT_NONE;
		if (is_number)
			fit_note(&member->as_length, &own->scanned, ROLE_LENGTH, text);
	} else if (role == ROLE_COMMENT) {
		keep(&frame->comment, member, text);
	} else if (role >= ROLE_ACTION) {
		/* Away from an address, "blocked": 0 is a count. */
		if (!is_number || frame->own || !role_is_verdict(role))
			facts_note(&frame->facts, role, text);
	} else if (!size_starts(text) && role != ROLE_LAST) {
		if (member->may_judge)
			facts_note(&frame->facts, ROLE_VERDICT, text);
	} else if (role == ROLE_LAST) {
		keep(&frame->last, member, text);
	} else if (role == ROLE_LENGTH || role == ROLE_COUNT) {
		keep(&frame->size, member, text);
	} else if (role == ROLE_SIZE || (is_number && !frame->is_object && frame->values == 2)) {
		keep(&frame->number, member, text);
	}
}

/* Two hosts with no names to tell are a range only if it starts and ends on round numbers. */
static bool is_round_range(const struct scanned *first, const struct bw_addr *last)
{
	const enum bw_family family = first->entry.family;

	return bw_addr_less(&first->entry.src.first, last) &&
	       !((addr_number(&first->entry.src.first, family) | ~addr_number(last, family)) & 0xf);
}

/* ["192.0.2.0", "192.0.2.255"], in an array of such pairs or as a "range". */
static void join_pair(struct records *records, const struct frame *frame)
{
	struct waiting *first = find_waiting(records, frame->first);
	const struct entry *last = first ? &first[1].scanned.entry : NULL;
	const char *name = frame->member->name;

	if (!first || frame->is_object || entry_count(records) != frame->first + 2 ||
	    frame->own != frame->first + 2 || records->depth < 2 ||
	    !(frame->is_record || !strcmp(name, "range") || !strcmp(name, "ip_range")) ||
	    last->family != first->scanned.entry.family || !span_is_host(&last->src) ||
	    !span_is_host(&first->scanned.entry.src) ||
	    bw_addr_equal(&last->src.first, &first->scanned.entry.src.first))
		return;
	if (frame->is_record && !is_round_range(&first->scanned, &last->src.last))
		reader_refuse(
			records->reader, first->line,
			"ambiguous: a pair of addresses may be a range or two hosts; write FIRST-LAST, or one address in each array");
	if (bw_addr_less(&last->src.last, &first->scanned.entry.src.first))
		return;
	first->scanned.entry.src.last = last->src.last;
	records->waiting.count--;
}

/* Applies the end, the length or the count that stands beside a record's own entry. */
static void extend_own(struct records *records, const struct frame *frame)
{
	struct waiting *own = frame->own ? find_waiting(records, frame->own - 1) : NULL;
	const struct kept_value *extent = frame->last.member ? &frame->last : &frame->size;
	struct scanned last;
	const char *error;

	if (own && frame->number.member) {
		fit_note(&frame->number.member->as_length, &own->scanned, ROLE_LENGTH,
			 kept_text(&frame->number));
		fit_note(&frame->number.member->as_count, &own->scanned, ROLE_COUNT,
			 kept_text(&frame->number));
	}
	if (!own || !extent->member)
		return;
	if (extent == &frame->last &&
	    (!frame->own_member || frame->own_member->role != ROLE_FIRST) &&
	    !field_scan(&last, kept_text(extent), false) &&
	    !is_round_range(&own->scanned, &last.entry.src.last)) {
		if (!records->reader->options->column && frame->own_member)
			records_refuse_ambiguous(records, frame->own_member, extent->member);
		return;
	}
	error = field_extend(&own->scanned, extent->member->role, kept_text(extent));
	if (!error)
		return;
	reader_skip(records->reader, kept_text(extent), error);
	memmove(own, own + 1, (entry_count(records) - frame->own) * sizeof(*own));
	records->waiting.count--;
}

/* The members of an object with no address, such as "location", speak for the one around it. */
static void pass_outwards(struct frame *outer, const struct frame *frame)
{
	outer->seen |= frame->seen;
	outer->met |= frame->met;
	outer->unread = frame->unread ?: outer->unread;
	outer->unread_array |= frame->unread && !frame->is_object;
	outer->facts.verdict = MAX(outer->facts.verdict, frame->facts.verdict);
	facts_merge(&outer->facts, &frame->facts);
}

/* Each condition is settled by the nearest object around an entry that has its member. */
static void settle(struct records *records, const struct frame *frame)
{
	struct reader *reader = records->reader;
	struct waiting *const all = records->waiting.items;
	const struct slice comment = frame->own ? kept_text(&frame->comment) : slice_of("");
	size_t kept = MAX(frame->first, records->done) - records->done;

	for (size_t i = kept; i < records->waiting.count; i++) {
		struct waiting *entry = &all[i];
		const bool fails = frame->seen & ~frame->met & ~entry->met;

		entry->met |= frame->met;
		facts_merge(&entry->facts, &frame->facts);
		if (!fails && !slice_empty(comment) && !entry->comment) {
			entry->comment = records->comments.count + 1;
			vec_append(&records->comments, comment.at,
				   slice_length(comment) + SLICE_PADDING, 1);
		}
		if (fails || (records->depth == 1 && entry->met != reader->selection.all))
			reader->good_lines++;
		else if (kept++ != i)
			all[kept - 1] = *entry;
	}
	records->waiting.count = kept;
	if (records->depth == 1)
		records_flush(records);
}

void records_close(struct records *records)
{
	struct frame *frame = records_top(records);
	const bool empty = entry_count(records) == frame->first;

	if (frame->unread && !frame->unread->unread_line && frame->is_record &&
	    (empty || (frame->unread_array && !frame->own)))
		frame->unread->unread_line = records->reader->line;
	if (empty) {
		if (!frame->is_record)
			pass_outwards(frame - 1, frame);
	} else {
		join_pair(records, frame);
		extend_own(records, frame);
		/* At the top, it may be what holds for the addresses that are not listed. */
		if (frame->facts.verdict >= VERDICT_OK &&
		    (frame->first < records->done || (records->depth == 1 && !frame->own &&
						      entry_count(records) > frame->first + 1)))
			reader_refuse(
				records->reader, records->reader->line,
				"ambiguous: a member around its addresses says to allow; remove that member or those addresses");
		settle(records, frame);
	}
	records->depth--;
	if (frame->is_record)
		flush_if_long(records);
}
