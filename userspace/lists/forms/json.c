// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * JSON and JSON lines, of any shape. The entries are the strings that are wholly an address, and
 * names of members that are. Descriptions are passed over, and a record with two addresses is as
 * ambiguous as a table with two columns of them.
 */
#include <sys/param.h>

#include "lists/forms/forms.h"
#include "lists/forms/json_records.h"
#include "lists/forms/json_stream.h"

#define MEMBERS_MAX 128
#define VALUE_BYTES JSON_VALUE_BYTES

struct json {
	struct reader *reader;
	struct json_stream stream;
	struct records records;
	uint64_t scalars;
	const struct member *blocking, *allowing;
	struct member *recent;
	size_t member_count;
	struct member members[MEMBERS_MAX + 1];
};

/* --column names members, or the two of a range as FIRST-LAST. */
static void apply_choice(struct member *member, const char *choices, struct slice name)
{
	const char *const dash = strchr(choices, '-');

	member->chosen = is_chosen(choices, name);
	if (member->chosen || !dash)
		return;
	if (slice_is(name, dash + 1))
		member->role = ROLE_LAST;
	if (slice_is((struct slice){ choices, dash }, member->name)) {
		member->role = ROLE_FIRST;
		member->chosen = true;
	}
}

static inline bool is_named(const struct member *member, struct slice name)
{
	return member->length == MIN(slice_length(name), JSON_NAME_BYTES - 1) &&
	       !memcmp(member->name, name.at, member->length);
}

static struct member *find_member(struct json *json, struct slice name)
{
	const size_t length = MIN(slice_length(name), JSON_NAME_BYTES - 1);
	const char *choices = json->reader->options->column;
	struct member *member;

	for (member = json->members; member < json->members + json->member_count; member++)
		if (is_named(member, name))
			return member;
	/* Names past the limit, such as the ids of records, share the last place. */
	member = &json->members[json->member_count];
	json->member_count += json->member_count < MEMBERS_MAX;
	*member = (struct member){
		.length = length,
		.role = role_of(name),
		.describes = label_describes(name),
		.allows = label_allows(name),
	};
	memcpy(member->name, name.at, length);
	if (choices)
		apply_choice(member, choices, name);
	member->may_judge = !member->describes && !slice_starts(name, "default");
	member->integers = (member->role == ROLE_FIRST || member->role == ROLE_LAST) &&
			   (strcasestr(member->name, "ip") || strcasestr(member->name, "addr"));
	member->conditions = selection_about(&json->reader->selection, name, member->role);
	if ((!member->role || role_is_verdict(member->role)) &&
	    selection_names_values(&json->reader->selection, member->conditions))
		member->role = ROLE_MEASURE;
	return member;
}

/* Records repeat their members in order. */
static inline struct member *next_member(struct json *json, struct slice name)
{
	struct member *member = json->recent->next;

	if (!member || !is_named(member, name))
		member = json->recent->next = find_member(json, name);
	return json->recent = member;
}

/* yajl passes a string in place unless it has escapes or crosses windows. */
static bool in_window(const struct json *json, struct slice text)
{
	const struct slice window = json->reader->source.unread;

	return (uintptr_t)text.at - (uintptr_t)window.at < slice_length(window);
}

/* Copies @text to @padded, for the scanner. */
static struct slice pad(char *padded, struct slice text)
{
	const size_t length = MIN(slice_length(text), VALUE_BYTES);

	memset(mempcpy(padded, text.at, length), 0, SLICE_PADDING);
	return trim_spaces((struct slice){ padded, padded + length });
}

static void note_holders(struct json *json, enum bw_family family)
{
	struct frame *top = records_top(&json->records);
	const struct member *allower = NULL;

	top->has_own[family] = top->is_object;
	for (struct frame *frame = json->records.frames; frame <= top; frame++) {
		if (!frame->is_object)
			continue;
		if (frame->member->allows)
			allower = frame->member;
		if (!frame->holder[family])
			frame->holder[family] = frame->member;
		else if (frame->holder[family] != frame->member)
			frame->rival[family] = frame->member;
		if (frame->has_own[family] && frame->rival[family])
			records_refuse_ambiguous(&json->records, frame->holder[family],
						 frame->rival[family]);
	}
	if (allower)
		json->allowing = allower;
	else
		json->blocking = top->member;
	if (json->allowing && json->blocking)
		records_refuse_ambiguous(&json->records, json->blocking, json->allowing);
}

static void settle_doubts(struct reader *reader, struct member *member)
{
	const uint32_t line = reader->line;
	const struct slice doubt = { member->doubt, member->doubt + strlen(member->doubt) };
	struct scanned scanned;

	reader->line = member->doubt_line;
	reader_skip(reader, doubt, scan_whole_published(doubt, &scanned) ?: scan_trailing_text);
	reader->summary.skipped_lines += member->doubts - 1;
	reader->line = line;
	member->doubts = 0;
}

static void add_entry(struct json *json, const struct scanned *scanned)
{
	struct member *member = records_top(&json->records)->member;

	json_stream_line(&json->stream);
	if (member->doubts)
		settle_doubts(json->reader, member);
	member->has_entries = true;
	if (!json->reader->options->column && !scanned->entry.scope.protocol)
		note_holders(json, scanned->entry.family);
	records_add(&json->records, scanned);
}

static bool is_read(const struct json *json, const struct frame *frame)
{
	return !frame->ignored && (frame->chosen || !json->reader->options->column);
}

/* Spares the scanner most strings that are no entry. */
static inline bool may_be_entry(struct slice text)
{
	take_blanks(&text);
	return slice_length(text) <= VALUE_BYTES &&
	       (scan_may_be_address(text) || slice_starts(text, "tcp ") ||
		slice_starts(text, "udp "));
}

static void note_other_string(struct json *json, struct slice text, const char *error)
{
	struct frame *frame = records_top(&json->records);
	struct member *member = frame->member;
	char padded[VALUE_BYTES + SLICE_PADDING];

	if (member->has_entries) {
		json_stream_line(&json->stream);
		reader_skip(json->reader, pad(padded, text), error);
		return;
	}
	if (!member->doubts++) {
		member->doubt_line = json_stream_line(&json->stream);
		pad(member->doubt, text);
	}
	if (!frame->own && !frame->unread &&
	    (slice_find(text, '.') || slice_contains(text, "::")) && scan_mentions_address(text))
		frame->unread = member;
}

static bool is_length_or_mask(struct slice text)
{
	return slice_length(whole_part(text)) <= strlen("/128") ?
		       !slice_find(text, ':') :
		       slice_starts(text, "255.") && !slice_find(text, '/');
}

static inline __attribute__((always_inline)) int on_scalar(struct json *json, struct slice text,
							   bool is_string)
{
	struct frame *frame = records_top(&json->records);
	struct member *member = frame->member;
	char padded[VALUE_BYTES + SLICE_PADDING];
	const char *error = scan_not_an_address;
	struct scanned scanned;

	json->stream.tokens++;
	json->scalars++;
	if (member->conditions && !frame->under_address) {
		frame->seen |= member->conditions;
		frame->met |= selection_test(&json->reader->selection, member->conditions, text);
	}
	if (slice_empty(text))
		return true;
	if (member->integers && scan_integer(text, &scanned))
		error = NULL;
	else if (is_string && may_be_entry(text))
		error = scan_whole_published(
			in_window(json, text) ? trim_spaces(text) : pad(padded, text), &scanned);
	if (frame->is_object && member->role == ROLE_LAST) {
		/* It may also be a date. */
		if (!error || (frame->own_member && frame->own_member->role == ROLE_FIRST))
			records_note(&json->records, text, false);
	} else if (frame->is_object && member->role == ROLE_LENGTH && is_length_or_mask(text)) {
		records_note(&json->records, text, false);
	} else if (!error && is_read(json, frame)) {
		add_entry(json, &scanned);
	} else {
		records_note(&json->records, text, !is_string && is_digit(*text.at));
		if (is_string && is_read(json, frame))
			note_other_string(json, text, error);
	}
	return !json->reader->refused;
}

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
	return on_scalar(context,
			 (struct slice){ (const char *)bytes, (const char *)bytes + length }, true);
}

static int on_name(void *context, const unsigned char *bytes, size_t length)
{
	struct json *json = context;
	struct frame *frame = records_top(&json->records);
	const struct frame *outer = frame - 1;
	const struct slice name = { (const char *)bytes, (const char *)bytes + length };
	char padded[VALUE_BYTES + SLICE_PADDING];
	struct scanned scanned;

	json->stream.tokens++;
	if (may_be_entry(name) && !scan_whole_published(pad(padded, name), &scanned)) {
		/* What stands under an address describes it. */
		frame->member = outer->member;
		frame->ignored = true;
		frame->under_address = is_read(json, outer);
		if (frame->under_address)
			add_entry(json, &scanned);
		return !json->reader->refused;
	}
	if (json->records.depth == 1 && slice_is(name, "nftables"))
		reader_refuse(json->reader, 0, "nft's JSON is not read; save the set without -j");
	frame->under_address = false;
	frame->member = next_member(json, name);
	frame->chosen = outer->chosen || frame->member->chosen;
	frame->ignored = !frame->member->chosen && (outer->ignored || frame->member->describes);
	return !json->reader->refused;
}

static int open_frame(struct json *json, bool is_object)
{
	json->stream.tokens++;
	if (json->records.depth == JSON_DEPTH_MAX) {
		reader_refuse(
			json->reader, json_stream_line(&json->stream),
			"the JSON is nested deeper than the limit of %d; check that this is a list",
			JSON_DEPTH_MAX);
		return false;
	}
	records_open(&json->records, is_object);
	return true;
}

static int on_object(void *context)
{
	return open_frame(context, true);
}

static int on_array(void *context)
{
	return open_frame(context, false);
}

static int on_end(void *context)
{
	struct json *json = context;
	struct frame *frame = records_top(&json->records);
	struct member *last = frame->last.member;
	struct scanned scanned;

	/* With no start beside it, it is an address like any other. */
	if (last && !frame->own && (last->chosen || is_read(json, frame - 1)) &&
	    !scan_whole_published(
		    (struct slice){ frame->last.text, frame->last.text + frame->last.length },
		    &scanned)) {
		frame->member = last;
		frame->last.member = NULL;
		add_entry(json, &scanned);
	}
	if (frame->unread)
		json_stream_line(&json->stream);
	records_close(&json->records);
	return !json->reader->refused;
}

static int on_null(void *context)
{
	return on_scalar(context, slice_of(""), false);
}

static int on_boolean(void *context, int value)
{
	return on_scalar(context, slice_of(value ? "true" : "false"), false);
}

static int on_number(void *context, const char *digits, size_t length)
{
	return on_scalar(context, (struct slice){ digits, digits + length }, false);
}

/* What shows only once all records are seen. */
static void judge_member(struct reader *reader, const struct member *member)
{
	if (member->unread_line && !member->has_entries)
		reader_refuse(
			reader, member->unread_line,
			"\"%s\" has addresses inside other text, such as URLs or STIX patterns, which is not read; write those to block one on each line",
			member->name);
	if (fit_holds(&member->as_length, ROLE_LENGTH) || fit_holds(&member->as_count, ROLE_COUNT))
		reader_refuse(
			reader, 0,
			"ambiguous: the number beside each address%s%s looks like the size of a network; write ADDRESS/LENGTH, or name it \"prefix_length\" or \"num_addresses\"",
			member->role == ROLE_SIZE ? " in " : "",
			member->role == ROLE_SIZE ? member->name : "");
}

static void read_json(struct reader *reader)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_boolean,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_object,
		.yajl_map_key = on_name,
		.yajl_end_map = on_end,
		.yajl_start_array = on_array,
		.yajl_end_array = on_end,
	};
	AUTO_FREE struct json *json = must_calloc(1, sizeof(*json));
	const struct slice no_name = { reader->source.unread.at, reader->source.unread.at };

	json->reader = json->stream.reader = json->records.reader = reader;
	json->recent = json->records.frames[0].member = find_member(json, no_name);
	json_stream_parse(&json->stream, &callbacks, json);
	records_flush(&json->records);
	if (json->records.depth)
		json_stream_refuse_cut(&json->stream);
	vec_free(&json->records.waiting);
	vec_free(&json->records.comments);
	for (size_t i = 0; i <= json->member_count; i++)
		judge_member(reader, &json->members[i]);
	if (!reader->good_lines && json->scalars && reader->options->column)
		reader_refuse(reader, 0, "no member \"%s\" holds an address; check --column",
			      reader->options->column);
	else if (!reader->good_lines && json->scalars)
		reader_refuse_empty(
			reader,
			"the JSON holds no address as a value, and may be an error message");
}

/* Only a file's first line is asked. "[2001:db8::1]:80" and "[Title]" are not JSON. */
static enum vote vote_json(struct slice line)
{
	if (!take(&line, "["))
		return slice_peek(line) == '{' || slice_starts(line, "/*");
	take_blanks(&line);
	return slice_empty(line) || strchr("{[\"]", *line.at);
}

const struct form form_json = {
	.name = "JSON", .vote = vote_json, .read = read_json, .has_rows = true
};
