// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/json_records.h"

#include <sys/param.h>

/* Past this many, entries do not wait for the objects around them to end. */
#define WAITING_MAX 4096
#define WAITING_FOR_CHOICE_MAX 250000

struct waiting {
	struct scanned scanned;
	uint32_t line;
	uint32_t settled; /* the conditions that it has met */
	uint32_t comment; /* where it is in @comments, plus 1; or 0 */
	bool in_record;	  /* that has ended */
	struct facts facts;
};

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

/* The nearest object around an entry that has a condition's member settles it. False if it fails.
 */
static inline bool settle(struct selection *selection, struct waiting *entry,
			  const struct frame *frame)
{
	const uint32_t due = frame->seen & ~entry->settled;

	entry->settled |= due;
	selection->seen |= due;
	facts_merge(&entry->facts, &frame->facts);
	return !(due & ~(frame->hits ^ selection->negated));
}

void records_flush(struct records *records)
{
	struct reader *reader = records->reader;
	struct selection *selection = &reader->selection;
	const char *comments = records->comments.items;
	const uint32_t line = reader->line;
	struct waiting *entry;

	vec_for_each(entry, &records->waiting) {
		bool chosen = true;

		for (const struct frame *frame = records->top; frame > records->frames; frame--)
			if (frame->first <= records->done)
				chosen &= settle(selection, entry, frame);
		records->done++;
		records->unsettled |= selection->all & ~entry->settled;
		reader->line = entry->line;
		if (chosen && (entry->settled | selection->negated) == selection->all)
			selection_add(reader, &entry->scanned, &entry->facts,
				      entry->comment ? slice_of(comments + entry->comment - 1) :
						       slice_of(""));
		else
			reader->good_lines++;
	}
	reader->line = line;
	records->waiting.count = records->comments.count = 0;
}

static inline void flush_if_long(struct records *records)
{
	const size_t most = records->reader->selection.count ? WAITING_FOR_CHOICE_MAX : WAITING_MAX;

	if (records->waiting.count >= most && (entry_count(records) - records->top->first >= most ||
					       records->waiting.count >= 4 * most))
		records_flush(records);
}

void records_open(struct records *records, bool is_object)
{
	/* GCC clears this many bytes with a string instruction, which is slower than a copy. */
	static struct frame blank;
	const struct frame *outer = records->top;
	struct frame *frame = ++records->top;

	memcpy(frame, &blank, offsetof(struct frame, kept));
	frame->member = outer->member;
	frame->is_object = is_object;
	frame->is_record = !outer->is_object || outer->under_address;
	frame->is_row = !is_object && !outer->is_object && outer > records->frames;
	frame->ignored = outer->ignored;
	frame->chosen = outer->chosen;
	frame->first = entry_count(records) - outer->under_address;
	frame->own = outer->under_address ? entry_count(records) : 0;
	frame->own_member = outer->under_address ? outer->own_member : NULL;
}

void records_add(struct records *records, const struct scanned *scanned)
{
	struct frame *frame = records->top;
	struct waiting *entry;

	if (!frame->is_object || frame->under_address || frame->own)
		flush_if_long(records);
	entry = vec_push(&records->waiting, struct waiting);
	entry->scanned = *scanned;
	entry->line = records->reader->line;
	entry->settled = entry->comment = entry->in_record = 0;
	entry->facts = (struct facts){ 0 };
	frame->own = entry_count(records);
	frame->own_member = frame->member;
}

/* One chosen place of a row, which holds @host, may be half of a range with the place @other. */
static void check_half(struct reader *reader, const struct entry *host, const char *chosen,
		       const char *other, struct slice text)
{
	const bool starts = strverscmp(chosen, other) < 0;
	struct scanned end;

	if (!scan_may_be_address(text) || scan_whole_span(text, &end) ||
	    !may_be_range(starts ? host : &end.entry, starts ? &end.entry : host))
		return;
	reader_refuse(
		reader, reader->line,
		"ambiguous: a pair of addresses may be a range; read ranges with --column %s-%s, or single addresses with --column %s-%s",
		starts ? chosen : other, starts ? other : chosen, chosen, chosen);
}

/* Applies a value to the last entry that @frame has of its own, if any, and to @facts. */
static void read_value(struct records *records, struct frame *frame, struct member *member,
		       struct slice text, struct facts *facts)
{
	struct waiting *own = frame->own ? find_waiting(records, frame->own - 1) : NULL;
	const char *error;

	if (own)
		member->column.entry_name = frame->own_member->column.name;
	if (own && frame->is_row && frame->own_member->column.role != ROLE_FIRST)
		check_half(records->reader, &own->scanned.entry, frame->own_member->column.name,
			   member->column.name, text);
	if (member->column.role == ROLE_LAST &&
	    !(own && frame->own_member->column.role == ROLE_FIRST))
		return;
	error = column_read(&member->column, records->reader, text, own ? &own->scanned : NULL,
			    facts);
	if (own)
		own->facts.widened |= facts->widened;
	if (!error || !own)
		return;
	reader_skip(records->reader, text, error);
	memmove(own, own + 1, (entry_count(records) - frame->own) * sizeof(*own));
	records->waiting.count--;
	frame->own = 0;
}

static struct kept_value *next_kept(struct frame *frame)
{
	frame->kept_count += frame->kept_count < JSON_KEPT_MAX;
	return &frame->kept[frame->kept_count - 1];
}

void records_keep(struct records *records, struct slice text)
{
	struct frame *frame = records->top;
	struct kept_value *kept;

	if (frame->under_address) {
		read_value(records, frame, frame->member, text,
			   &find_waiting(records, frame->own - 1)->facts);
	} else if (frame->is_object || frame->is_row) {
		kept = next_kept(frame);
		kept->member = frame->member;
		kept->length = MIN(slice_length(text), sizeof(kept->text) - SLICE_PADDING);
		memset(mempcpy(kept->text, text.at, kept->length), 0, SLICE_PADDING);
	}
}

/* An action beside no address, such as "event.action", is its record's if an option says so. */
static void hand_up_actions(struct records *records, struct frame *frame)
{
	for (struct kept_value *kept = frame->kept; kept < frame->kept + frame->kept_count;
	     kept++) {
		struct column *column = &kept->member->column;

		if (column->role != ROLE_ACTION && column->role != ROLE_STATUS)
			continue;
		if (column->chosen)
			*next_kept(frame - 1) = *kept;
		else
			column_watch(column, records->reader, kept_text(kept));
	}
}

/* ["192.0.2.0", "192.0.2.255"], as a "range" or as a row. */
static void join_pair(struct records *records, const struct frame *frame)
{
	struct waiting *first = find_waiting(records, frame->first);
	const struct entry *last = first ? &first[1].scanned.entry : NULL;

	if (!first || !hosts_ascend(&first->scanned.entry, last))
		return;
	if (frame->is_row && !records->reader->options->column) {
		reader_refuse(
			records->reader, first->line,
			"ambiguous: a pair of addresses may be a range or two hosts; read ranges with --column 1-2, or hosts with --column 1,2");
	} else if (is_among(slice_of(frame->member->column.name), " range iprange ")) {
		first->scanned.entry.src.last = last->src.last;
		first->facts.widened = true;
		records->waiting.count--;
	}
}

/* What has left @waiting can no longer be changed. */
static void check_late_members(struct records *records, const struct frame *frame)
{
	if (frame->facts.action >= ACTION_OK)
		reader_refuse(
			records->reader, records->reader->line,
			"ambiguous: a member around thousands of addresses says not to block them; remove them, or take every row with --action-column none");
	if (frame->seen & records->unsettled)
		reader_refuse(
			records->reader, records->reader->line,
			"over the limit of %d addresses before the member that chooses them; move it before them",
			WAITING_FOR_CHOICE_MAX);
}

/* At the top or around other records, an action may be about something else than the addresses. */
static void check_reach(struct records *records, const struct frame *frame,
			const struct member *allower)
{
	const struct waiting *first = find_waiting(records, frame->first);

	if (!first || frame->own || allower->column.chosen)
		return;
	if (first->in_record ||
	    (frame == records->frames + 1 && entry_count(records) > frame->first + 1))
		reader_refuse(
			records->reader, records->reader->line,
			"ambiguous: \"%s\" may say not to block the addresses around it; if so, give --action-column %s, or take every row with --action-column none",
			allower->column.name, allower->column.name);
}

/* Reads the members of a frame that has entries. Returns its comment, as struct waiting has it. */
static uint32_t read_kept(struct records *records, struct frame *frame)
{
	uint32_t comment = 0;

	for (const struct kept_value *kept = frame->kept; kept < frame->kept + frame->kept_count;
	     kept++) {
		const bool allowed = frame->facts.action >= ACTION_OK;

		if (kept->member->column.role != ROLE_COMMENT) {
			read_value(records, frame, kept->member, kept_text(kept), &frame->facts);
		} else if (frame->own && !comment) {
			comment = records->comments.count + 1;
			vec_append(&records->comments, kept->text, kept->length + SLICE_PADDING, 1);
		}
		if (!allowed && frame->facts.action >= ACTION_OK)
			check_reach(records, frame, kept->member);
	}
	return comment;
}

static void close_entries(struct records *records, struct frame *frame)
{
	struct reader *reader = records->reader;
	const uint32_t comment = frame->kept_count ? read_kept(records, frame) : 0;
	struct waiting *const all = records->waiting.items;
	const size_t first = MAX(frame->first, records->done) - records->done;
	size_t kept = first;

	if (!frame->is_object && frame->own == frame->first + 2 &&
	    entry_count(records) == frame->own)
		join_pair(records, frame);
	if (frame->first < records->done)
		check_late_members(records, frame);
	for (size_t i = first; i < records->waiting.count; i++) {
		all[i].comment = all[i].comment ?: comment;
		all[i].in_record |= frame->is_record && frame->is_object;
		if (!settle(&reader->selection, &all[i], frame))
			reader->good_lines++;
		else if (kept++ != i)
			all[kept - 1] = all[i];
	}
	records->waiting.count = kept;
	if (comment && kept == first)
		records->comments.count = comment - 1;
}

void records_close(struct records *records)
{
	struct frame *frame = records->top, *outer = frame - 1;
	const bool empty = entry_count(records) == frame->first;

	if (frame->unread && !frame->unread->unread_line && frame->is_record &&
	    (empty || (frame->unread_array && !frame->own)))
		frame->unread->unread_line = records->reader->line;
	if (!empty) {
		close_entries(records, frame);
	} else if (!frame->is_record) {
		outer->unread = frame->unread ?: outer->unread;
		outer->unread_array |= frame->unread && !frame->is_object;
		hand_up_actions(records, frame);
	}
	records->top = outer;
	if (outer == records->frames) {
		records_flush(records);
		records->unsettled = 0;
	} else if (frame->is_record) {
		flush_if_long(records);
	}
}
