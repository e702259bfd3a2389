// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * JSON and JSON lines, of any layout. The entries are the strings that are wholly an address, and
 * names of members that are. Descriptions are passed over, and a record with two addresses is as
 * ambiguous as a table with two columns of them.
 */
#include <stdio.h>

#include "lists/forms/forms.h"
#include "lists/forms/json_members.h"

#define PLACES_MAX 99

struct json {
	struct reader *reader;
	struct json_tokens tokens;
	struct records records;
	struct members members;
	struct member *places[PLACES_MAX + 1]; /* in a row, by their numbers */
	bool has_values;
	bool has_lines; /* a value has ended at the top */
	const struct member *blocking, *allowing;
};

static void refuse_rivals(struct json *json, const struct member *a, const struct member *b)
{
	reader_refuse(
		json->reader, json->reader->line,
		"ambiguous: both \"%s\" and \"%s\" hold addresses; choose with --column NAME, or with --column FIRST-LAST if they are the ends of a range",
		a->column.name, b->column.name);
}

static inline void note_holders(struct json *json, enum bw_family family)
{
	struct frame *top = json->records.top;
	const struct member *allower = NULL;

	top->has_own[family] = top->is_object;
	/* "ipv4" may stand beside "ipv6", but a "password" beside "src_ip" is no entry. */
	if (top->has_own[!family] &&
	    top->holder[!family]->names_addresses != top->member->names_addresses)
		refuse_rivals(json, top->holder[!family], top->member);
	for (struct frame *frame = json->records.frames + 1; frame <= top; frame++) {
		if (!frame->is_object)
			continue;
		if (frame->member->allows)
			allower = frame->member;
		if (!frame->holder[family])
			frame->holder[family] = frame->member;
		else if (frame->holder[family] != frame->member)
			frame->rival[family] = frame->member;
		if (frame->has_own[family] && frame->rival[family])
			refuse_rivals(json, frame->holder[family], frame->rival[family]);
	}
	if (allower)
		json->allowing = allower;
	else
		json->blocking = top->member;
	if (json->allowing && json->blocking)
		refuse_rivals(json, json->blocking, json->allowing);
}

/*
 * One name may be used in two places, as in "prefix" and "parent.prefix", and a record may have two
 * objects with an address each, as in "src.ip" and "dst.ip". A file that is one object is no
 * record.
 */
static inline void check_places(struct json *json, enum bw_family family)
{
	struct frame *const top = json->records.top, *record = top;
	const struct member *member = top->member, *rival = NULL;
	const char *const choice = json->reader->options->column;
	char path[JSON_PATH_BYTES];

	while (record->is_object && !record->is_record)
		record--;
	if (record != top && (record > json->records.frames + 1 || json->has_lines)) {
		if (record->inner_holder[family] != record->member)
			rival = record->inner[family];
		record->inner[family] = member;
		record->inner_holder[family] = record->member;
	}
	if (choice && member->entry_depth != top - json->records.frames + 1)
		rival = member;
	if (!rival || (choice && (rival != member || !member->in_choice || strchr(choice, '.'))))
		return;
	members_path(&json->records, path);
	reader_refuse(
		json->reader, json->reader->line,
		"ambiguous: two places hold addresses; take one with --column %s, the other with --column %s, or both with --column %s,%s",
		rival->entry_path, path, rival->entry_path, path);
}

static void count_strays(struct reader *reader, struct member *member)
{
	const uint32_t line = reader->line;
	const struct slice stray = slice_of(member->stray);
	struct scanned scanned;

	reader->line = member->stray_line;
	reader_skip(reader, stray, scan_whole_published(stray, &scanned) ?: scan_trailing_text);
	reader->summary.skipped_lines += member->strays - 1;
	reader->line = line;
	member->strays = 0;
}

static inline void add_entry(struct json *json, const struct scanned *scanned)
{
	struct frame *top = json->records.top;

	if (top->member->strays)
		count_strays(json->reader, top->member);
	if (!top->member->entry_depth) {
		top->member->entry_depth = top - json->records.frames + 1;
		members_path(&json->records, top->member->entry_path);
	}
	/* The next address of an array tells nothing new. */
	if (!scanned->entry.scope.protocol &&
	    (top->is_object || top->holder[scanned->entry.family] != top->member)) {
		if (!top->is_object)
			top->holder[scanned->entry.family] = top->member;
		if (!json->reader->options->column)
			note_holders(json, scanned->entry.family);
		if (!top->under_address)
			check_places(json, scanned->entry.family);
	}
	records_add(&json->records, scanned);
}

static bool is_read(const struct json *json, const struct frame *frame)
{
	return !frame->ignored && (frame->chosen || !json->reader->options->column);
}

/* Spares the scanner most strings that are no entry. */
static inline const char *scan_string(struct slice text, struct scanned *scanned)
{
	if (slice_length(text) > JSON_VALUE_BYTES ||
	    !(scan_may_be_address(text) || slice_starts(text, "tcp ") ||
	      slice_starts(text, "udp ")))
		return scan_not_an_address;
	return scan_whole_published(text, scanned);
}

static inline void note_other_string(struct json *json, struct slice text, const char *error)
{
	struct frame *frame = json->records.top;
	struct member *member = frame->member;

	if (member->entry_depth) {
		reader_skip(json->reader, text, error);
		return;
	}
	if (!member->strays++) {
		member->stray_line = json->reader->line;
		snprintf(member->stray, JSON_VALUE_BYTES, "%.*s", SLICE_ARGS(text));
	}
	if (!frame->own && !frame->unread &&
	    (slice_find(text, '.') || slice_contains(text, "::")) && scan_mentions_address(text))
		frame->unread = member;
}

static inline void enter_member(struct json *json, struct member *member)
{
	struct frame *frame = json->records.top;
	bool chosen;

	frame->member = json->members.recent = member;
	chosen = frame->member->in_choice && members_is_chosen(&json->records);
	frame->under_address = false;
	frame->chosen = frame[-1].chosen || chosen;
	frame->ignored = !chosen && (frame[-1].ignored || frame->member->describes);
}

static void enter_place(struct json *json, uint32_t place)
{
	/* A spare member does not keep its name. */
	if (!json->places[place] || json->places[place] >= json->members.spare) {
		char digits[3 + SLICE_PADDING] = "";

		snprintf(digits, sizeof(digits), "%u", place);
		json->places[place] =
			members_find(&json->members, &json->records, slice_of(digits));
	}
	enter_member(json, json->places[place]);
}

/* A name that is an address is column 1 of a row, and what stands under it is column 2. */
static void read_address_name(struct json *json, const struct scanned *scanned)
{
	struct frame *frame = json->records.top;
	bool is_entry;

	enter_place(json, 1);
	is_entry = frame->under_address = is_read(json, frame);
	if (is_entry)
		add_entry(json, scanned);
	enter_place(json, 2);
	frame->member->column.expects_action = true;
	frame->under_address = is_entry;
	frame->ignored = true;
}

static inline void read_name(struct json *json, struct slice name)
{
	struct frame *frame = json->records.top;
	struct member *member = members_expect(&json->members, name);
	struct member *outer = frame[-1].member;
	struct scanned scanned;

	if (!member) {
		if (!scan_string(trim_spaces(name), &scanned)) {
			read_address_name(json, &scanned);
			return;
		}
		if (frame == json->records.frames + 1 && slice_is(name, "nftables"))
			reader_refuse(json->reader, 0,
				      "nft's JSON is not read; save the set without -j");
		member = members_find(&json->members, &json->records, name);
	}
	enter_member(json, member);
	/* As in "country": {"code": "DE"} and "as": {"number": 64496}. */
	if ((outer->column.role == ROLE_COUNTRY || outer->column.role == ROLE_ASN) &&
	    !frame->member->conditions && is_among(name, " code iso number "))
		frame->member = outer;
}

static ALWAYS_INLINE void read_value(struct json *json, struct slice text, bool is_string)
{
	struct frame *frame = json->records.top;
	struct member *member = frame->member;
	const enum role role = member->column.role;
	const bool widens = role_widens(role) && (frame->is_object || frame->is_row);
	const char *error = scan_not_an_address;
	struct scanned scanned;

	json->has_values = true;
	text = trim_spaces(text);
	if ((member->conditions || role >= ROLE_COUNTRY) && !frame->under_address)
		members_test(&json->records, text);
	if (slice_empty(text))
		return;
	if (!role && column_is_watched(&member->column) && frame->is_object)
		column_watch(&member->column, json->reader, text);
	if (widens && column_widens_by(&member->column, text)) {
		records_keep(&json->records, text);
		return;
	}
	if (is_read(json, frame)) {
		if (member->integers && scan_integer(text, &scanned))
			error = NULL;
		else if (is_string)
			error = scan_string(text, &scanned);
		if (!error) {
			add_entry(json, &scanned);
			return;
		}
		if (is_string)
			note_other_string(json, text, error);
	}
	if (role_qualifies(role) || role == ROLE_COMMENT)
		records_keep(&json->records, text);
}

/* With no start beside it, the end of a range is an address like any other. */
static void add_lone_ends(struct json *json)
{
	struct frame *frame = json->records.top;
	struct scanned scanned;

	for (uint32_t i = 0; i < frame->kept_count; i++) {
		const struct kept_value *kept = &frame->kept[i];

		if (kept->member->column.role != ROLE_LAST ||
		    (frame->own && frame->own_member->column.role == ROLE_FIRST))
			continue;
		enter_member(json, kept->member);
		if (is_read(json, frame) && !scan_string(kept_text(kept), &scanned))
			add_entry(json, &scanned);
	}
}

// NOLINTBEGIN(misc-no-recursion): it goes JSON_DEPTH_MAX deep at most
static void read_container(struct json *json, enum json_type type);

static ALWAYS_INLINE void read_element(struct json *json)
{
	struct slice text = { 0 };
	const enum json_type type = json_take_value(&json->tokens, &text);

	if (type >= JSON_STRING)
		read_value(json, text, type == JSON_STRING);
	else if (type)
		read_container(json, type);
}

static void read_container(struct json *json, enum json_type type)
{
	struct slice name = slice_of("");

	records_open(&json->records, type == JSON_OBJECT);
	for (uint64_t place = 1; json_next(&json->tokens, type, place == 1, &name); place++) {
		if (type == JSON_OBJECT)
			read_name(json, name);
		else if (json->records.top->is_row)
			enter_place(json, MIN(place, PLACES_MAX));
		read_element(json);
	}
	add_lone_ends(json);
	records_close(&json->records);
}
// NOLINTEND(misc-no-recursion)

/* What shows only once all records are seen. */
static void judge_members(struct json *json)
{
	struct reader *reader = json->reader;

	for (const struct member *member = json->members.all;
	     member < json->members.all + json->members.count; member++) {
		if (member->unread_line && !member->entry_depth)
			reader_refuse(
				reader, member->unread_line,
				"\"%s\" has addresses inside other text, such as URLs or STIX patterns, which is not read; write those to block one on each line",
				member->column.name);
		column_judge(&member->column, reader);
	}
	if (reader->good_lines || !json->has_values)
		return;
	if (reader->options->column)
		reader_refuse(reader, 0, "no member \"%s\" holds an address; check --column",
			      reader->options->column);
	reader_refuse_empty(reader,
			    "the JSON holds no address as a value, and may be an error message");
}

static void read_json(struct reader *reader)
{
	AUTO_FREE struct json *json = must_calloc(1, sizeof(*json));
	struct records *records = &json->records;

	json->reader = records->reader = reader;
	records->top = records->frames;
	records->top->is_record = true;
	records->top->member = json->members.recent =
		members_find(&json->members, records, slice_of(json->members.all->column.name));
	for (json_start(&json->tokens, reader); json_take_space(reader); json->has_lines = true)
		read_element(json);
	records_flush(records);
	judge_members(json);
	yajl_free(json->tokens.decoder);
	vec_free(&records->waiting);
	vec_free(&records->comments);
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
