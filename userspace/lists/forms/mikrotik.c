// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The address lists of a RouterOS script or export. Its other menus hold addresses too. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"
#include "lists/forms/sets.h"

struct script {
	struct sets sets;
	bool in_other_menu;
	size_t braces;	  /* that an array has open */
	struct vec array; /* struct item_other, until a loop adds them */
};

struct command {
	struct slice verb, address, list, comment;
	bool has_path, in_other_menu, disabled, expires;
};

/* Takes a word, which may hold quoted text. A brace, a bracket or a ; is a word by itself. */
static inline struct slice take_token(struct slice *text)
{
	struct slice token = take_until(text, " \t{}[];");

	token.end = text->at += slice_empty(token);
	take_blanks(text);
	return token;
}

static bool ends_with(struct slice text, const char *suffix)
{
	return slice_length(text) >= strlen(suffix) &&
	       !memcmp(text.end - strlen(suffix), suffix, strlen(suffix));
}

static bool is_verb(struct slice word)
{
	return slice_is(word, "add") || slice_is(word, "remove") || slice_is(word, "set") ||
	       slice_is(word, "find") || slice_is(word, "print");
}

static void read_token(struct command *command, struct slice token)
{
	if (take(&token, "address=")) {
		command->address = unquote(token);
	} else if (take(&token, "list=")) {
		command->list = unquote(token);
	} else if (take(&token, "comment=")) {
		command->comment = unquote(token);
	} else if (take(&token, "timeout=")) {
		command->expires = true;
	} else if (take(&token, "disabled=")) {
		command->disabled = slice_is(unquote(token), "yes") || slice_is(token, "true");
	} else if (command->verb.at) {
		return;
	} else if (is_verb(token)) {
		command->verb = token;
	} else if (*token.at == '/' || command->has_path) {
		command->has_path = true;
		if (ends_with(token, "/add")) {
			command->verb = (struct slice){ token.end - strlen("add"), token.end };
			token.end -= strlen("/add");
		}
		command->in_other_menu = !ends_with(token, "address-list");
	}
}

/* Takes the text up to the end of a command. */
static struct command take_command(struct slice *text, bool in_other_menu)
{
	struct command command = { .in_other_menu = in_other_menu };
	size_t brackets = 0;

	while (!slice_empty(*text)) {
		const struct slice token = take_token(text);
		const char first = *token.at;

		if (first == '#')
			text->at = text->end;
		else if (first == '[')
			brackets++;
		else if (first == ']')
			brackets -= !!brackets;
		else if (!brackets && (first == ';' || first == '{' || first == '}'))
			break;
		else if (!brackets || command.verb.at)
			read_token(&command, token);
	}
	return command;
}

/* :local NAME { "192.0.2.1"; { "198.51.100.0/24" } }, which may go on over many lines. */
static void read_array(struct script *script, struct slice *text)
{
	struct reader *reader = script->sets.reader;
	struct scanned scanned;

	do {
		const struct slice token = take_token(text), value = unquote(token);

		script->braces += (*token.at == '{') - (*token.at == '}');
		if (*token.at == '#')
			text->at = text->end;
		else if (!scan_whole_span(value, &scanned))
			*(struct item_other *)reader_hold(reader, &script->array,
							  sizeof(struct item_other)) =
				(struct item_other){ reader->line, scanned.entry };
		else if (scan_mentions_address(value))
			reader_skip(reader, value, "not an entry");
	} while (script->braces && !slice_empty(*text));
}

static bool take_array_head(struct slice *line)
{
	struct slice rest = *line;

	if (!take_keyword(&rest, ":local") && !take_keyword(&rest, ":global"))
		return false;
	if (!slice_empty(rest))
		take_token(&rest);
	if (slice_peek(rest) != '{')
		return false;
	*line = rest;
	return true;
}

static void add_array(struct script *script, struct set *set)
{
	struct reader *reader = script->sets.reader;
	const struct item_other *item;

	vec_for_each(item, &script->array) {
		if (set_takes(reader, set, &item->entry, slice_of(""), NULL))
			list_add(&reader->list, &item->entry, item->line);
		reader->good_lines++;
	}
	script->array.count = reader->waiting_rows = 0;
}

static void refuse_unused_array(const struct script *script)
{
	const struct item_other *first = script->array.items;

	if (script->array.count)
		reader_refuse(
			script->sets.reader, first->line,
			"it is unclear which address list this RouterOS array fills; export the list from the router");
}

static void run_command(struct script *script, const struct command *command, struct slice line)
{
	struct reader *reader = script->sets.reader;
	const bool adds = slice_is(command->verb, "add");
	struct scanned scanned;
	const char *error;
	struct set *set;

	if (!adds && !(slice_is(command->verb, "remove") && command->address.at))
		return;
	if (adds && (!command->address.at || !command->list.at)) {
		reader_skip(reader, line, "the command lacks its address= or list=");
		return;
	}
	set = command->list.at ? sets_get(&script->sets, command->list) : NULL;
	reader->has_timeouts |= command->expires && set && set->chosen;
	if (adds && set && script->array.count && !command->disabled &&
	    slice_find(command->address, '$')) {
		add_array(script, set);
		return;
	}
	error = scan_whole_span(command->address, &scanned);
	if ((error && !adds) ||
	    (set && !set_takes(reader, set, &scanned.entry, command->address, error)))
		return;
	if (!adds) {
		exceptions_add(reader, &scanned.entry, REACH_EARLIER_EQUAL);
	} else if (command->disabled) {
		reader_pass(reader, &scanned.entry);
	} else {
		reader_add(reader, &scanned);
		reader_remark(reader, &scanned, command->comment);
	}
}

static void read_line(struct script *script, struct slice line)
{
	bool known = script->in_other_menu || strchr(":{}", slice_peek(line));

	for (struct slice rest = line; !slice_empty(rest);) {
		struct command command;

		if (script->braces || take_array_head(&rest)) {
			if (!script->braces)
				refuse_unused_array(script);
			read_array(script, &rest);
			known = true;
			continue;
		}
		command = take_command(&rest, script->in_other_menu);
		known |= command.has_path || command.verb.at;
		if (command.has_path && !command.verb.at)
			script->in_other_menu = command.in_other_menu;
		else if (command.verb.at &&
			 (!command.in_other_menu || (command.address.at && command.list.at)))
			run_command(script, &command, line);
	}
	if (!known)
		reader_skip_other(script->sets.reader, line);
}

static void read_mikrotik(struct reader *reader)
{
	struct script script = { .sets.reader = reader };
	struct slice line;

	while (reader_next_continued(reader, &line))
		read_line(&script, line);
	refuse_unused_array(&script);
	vec_free(&script.array);
	sets_finish(&script.sets);
}

static enum vote vote_mikrotik(struct slice line)
{
	if ((slice_starts(line, "/ip") && slice_contains(line, "address")) ||
	    take_array_head(&line))
		return VOTE_CERTAIN;
	return (*line.at == ':' || *line.at == '/' || slice_starts(line, "add ")) &&
	       slice_contains(line, "address=");
}

const struct form form_mikrotik = { .name = "MikroTik",
				    .vote = vote_mikrotik,
				    .read = read_mikrotik };
