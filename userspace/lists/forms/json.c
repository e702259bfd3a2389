// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * JSON and JSON lines, of any shape. The entries are the strings that are wholly an address, and
 * names of members that are. Descriptions are passed over, and a record with two addresses is as
 * ambiguous as a table with two columns of them.
 */
#include <sys/param.h>

#include "lists/forms/forms.h"
#include "lists/forms/json_stream.h"

#define DEPTH_MAX 64
#define NAME_BYTES 64
#define MEMBERS_MAX 128
#define VALUE_BYTES 255

/* What is known of all the members of one name. */
struct member {
	char name[NAME_BYTES];
	size_t length;
	bool describes, allows, is_action, is_length, chosen;
	bool has_entries;
	/* Other strings, which were bad lines if an entry follows. */
	uint64_t doubts;
	uint32_t doubt_line;
	char doubt[VALUE_BYTES + SLICE_PADDING];
};

/* An open object or array. */
struct frame {
	struct member *member; /* that the next value belongs to */
	bool is_object;
	bool ignored, chosen; /* by the members around that value */
	/* In an object: the members under which each family's addresses were found. */
	const struct member *holder[BW_FAMILIES], *rival[BW_FAMILIES];
	bool has_own[BW_FAMILIES];
	bool has_host;
	const struct member *length; /* that holds a prefix length */
};

struct json {
	struct reader *reader;
	struct json_stream stream;
	uint64_t scalars;
	const struct member *blocking, *allowing;
	size_t depth, member_count, recent;
	struct frame frames[DEPTH_MAX + 1];
	struct member members[MEMBERS_MAX + 1];
};

/* Records repeat their members in order, so the search starts after the last one found. */
static struct member *find_member(struct json *json, struct slice name)
{
	const size_t length = MIN(slice_length(name), NAME_BYTES - 1);
	const char *choices = json->reader->options->column;
	struct member *member;

	for (size_t tries = 0; tries < json->member_count; tries++) {
		json->recent = json->recent + 1 < json->member_count ? json->recent + 1 : 0;
		member = &json->members[json->recent];
		if (member->length == length && !memcmp(member->name, name.at, length))
			return member;
	}
	/* Names past the limit, such as the ids of records, share the last place. */
	member = &json->members[json->member_count];
	json->member_count += json->member_count < MEMBERS_MAX;
	*member = (struct member){
		.length = length,
		.describes = label_describes(name),
		.allows = label_allows(name),
		.is_action = label_is_action(name),
		.is_length = label_is_length(name),
		.chosen = choices && is_chosen(choices, name),
	};
	memcpy(member->name, name.at, length);
	return member;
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

static void refuse_ambiguous(struct json *json, const struct member *a, const struct member *b)
{
	reader_refuse(json->reader, json_stream_line(&json->stream),
		      "ambiguous: both \"%s\" and \"%s\" hold addresses; choose with --column NAME",
		      a->name, b->name);
}

static void note_holders(struct json *json, enum bw_family family)
{
	struct frame *top = &json->frames[json->depth];
	const struct member *allower = NULL;

	top->has_own[family] = top->is_object;
	for (struct frame *frame = json->frames; frame <= top; frame++) {
		if (!frame->is_object)
			continue;
		if (frame->member->allows)
			allower = frame->member;
		if (!frame->holder[family])
			frame->holder[family] = frame->member;
		else if (frame->holder[family] != frame->member)
			frame->rival[family] = frame->member;
		if (frame->has_own[family] && frame->rival[family])
			refuse_ambiguous(json, frame->holder[family], frame->rival[family]);
	}
	if (allower)
		json->allowing = allower;
	else
		json->blocking = top->member;
	if (json->allowing && json->blocking)
		refuse_ambiguous(json, json->blocking, json->allowing);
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
	struct member *member = json->frames[json->depth].member;

	json_stream_line(&json->stream);
	if (member->doubts)
		settle_doubts(json->reader, member);
	member->has_entries = true;
	json->frames[json->depth].has_host |= span_is_host(&scanned->entry.src);
	if (!json->reader->options->column && !scanned->entry.scope.protocol)
		note_holders(json, scanned->entry.family);
	reader_add(json->reader, scanned);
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

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
	struct json *json = context;
	const struct frame *frame = &json->frames[json->depth];
	const struct slice text = { (const char *)bytes, (const char *)bytes + length };
	struct member *member = frame->member;
	char padded[VALUE_BYTES + SLICE_PADDING];
	const char *error = scan_not_an_address;
	struct scanned scanned;

	json->stream.tokens++;
	json->scalars++;
	if (member->is_action && label_allows(text))
		reader_refuse(
			json->reader, json_stream_line(&json->stream),
			"a record's \"%s\" says to allow it; filter such records out first, for example with jq",
			member->name);
	if (!is_read(json, frame) || !length)
		return !json->reader->refused;
	if (may_be_entry(text))
		error = scan_whole_published(
			in_window(json, text) ? trim_spaces(text) : pad(padded, text), &scanned);
	if (!error) {
		add_entry(json, &scanned);
	} else if (member->has_entries) {
		json_stream_line(&json->stream);
		reader_skip(json->reader, pad(padded, text), error);
	} else if (!member->doubts++) {
		member->doubt_line = json_stream_line(&json->stream);
		pad(member->doubt, text);
	}
	return !json->reader->refused;
}

static int on_name(void *context, const unsigned char *bytes, size_t length)
{
	struct json *json = context;
	struct frame *frame = &json->frames[json->depth];
	const struct frame *outer = frame - 1;
	const struct slice name = { (const char *)bytes, (const char *)bytes + length };
	char padded[VALUE_BYTES + SLICE_PADDING];
	struct scanned scanned;

	json->stream.tokens++;
	if (may_be_entry(name) && !scan_whole_published(pad(padded, name), &scanned)) {
		/* What stands under an address describes it. */
		frame->member = outer->member;
		frame->ignored = true;
		if (is_read(json, outer))
			add_entry(json, &scanned);
		return !json->reader->refused;
	}
	if (json->depth == 1 && slice_is(name, "nftables"))
		reader_refuse(json->reader, 0, "nft's JSON is not read; save the set without -j");
	frame->member = find_member(json, name);
	frame->chosen = outer->chosen || frame->member->chosen;
	frame->ignored = !frame->member->chosen && (outer->ignored || frame->member->describes);
	return !json->reader->refused;
}

static int open_frame(struct json *json, bool is_object)
{
	const struct frame *outer = &json->frames[json->depth];

	json->stream.tokens++;
	if (json->depth == DEPTH_MAX) {
		reader_refuse(
			json->reader, json_stream_line(&json->stream),
			"the JSON is nested deeper than the limit of %d; check that this is a list",
			DEPTH_MAX);
		return false;
	}
	json->frames[++json->depth] = (struct frame){
		.member = outer->member,
		.is_object = is_object,
		.ignored = outer->ignored,
		.chosen = outer->chosen,
	};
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
	const struct frame *frame = &json->frames[json->depth--];

	if (frame->has_host && frame->length && !json->reader->options->column)
		reader_refuse(
			json->reader, json_stream_line(&json->stream),
			"a record has its prefix length apart, in \"%s\"; join it to the address, or take the addresses alone with --column",
			frame->length->name);
	return !json->reader->refused;
}

static int on_null(void *context)
{
	struct json *json = context;

	json->stream.tokens++;
	json->scalars++;
	return true;
}

static int on_boolean(void *context, __attribute__((unused)) int value)
{
	return on_null(context);
}

static int on_number(void *context, __attribute__((unused)) const char *digits,
		     __attribute__((unused)) size_t length)
{
	struct json *json = context;
	struct frame *frame = &json->frames[json->depth];

	if (frame->member->is_length)
		frame->length = frame->member;
	return on_null(context);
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

	json->reader = json->stream.reader = reader;
	json->frames[0].member = find_member(json, no_name);
	json_stream_parse(&json->stream, &callbacks, json);
	if (json->depth)
		json_stream_refuse_cut(&json->stream);
	if (!reader->good_lines && json->scalars && reader->options->column)
		reader_refuse(reader, 0, "no member \"%s\" holds an address; check --column",
			      reader->options->column);
	else if (!reader->good_lines && json->scalars && !reader->options->force)
		reader_refuse(
			reader, 0,
			"the JSON holds no address, and may be an error message; check it, or pass --force to take it as empty");
}

/* Only a file's first line is asked. "[2001:db8::1]:80" and "[Title]" are not JSON. */
static enum vote vote_json(struct slice line)
{
	if (!take(&line, "["))
		return slice_peek(line) == '{' || slice_starts(line, "/*");
	take_blanks(&line);
	return slice_empty(line) || strchr("{[\"]", *line.at);
}

const struct form form_json = { "JSON", vote_json, read_json };
