// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ipset_lines.h"

#include <stdlib.h>

#include "lists/scan.h"
#include "lists/words.h"

#define SETS_MAX 4096

struct set {
	char *name;
	bool foreign; /* its elements are not plain addresses */
	uint32_t timeout;
	uint32_t netmask;
};

bool ipset_line_is(const char *line)
{
	static const char *const commands[] = { "add",	   "del",  "create", "flush",
						"destroy", "swap", "COMMIT" };
	struct slice rest = slice_of(line);

	for (size_t i = 0; is_letter(slice_peek(rest)) && i < ARRAY_SIZE(commands); i++)
		if (take_keyword(&rest, commands[i]))
			return true;
	return false;
}

/* A dump's elements are of the set that came last. */
static struct set *find_set(const struct ipset_lines *state, struct slice name)
{
	struct set *set = state->sets.items;

	for (size_t i = state->sets.count; i--;)
		if (slice_is(name, set[i].name))
			return &set[i];
	return NULL;
}

static struct set *get_set(struct ipset_lines *state, struct slice name)
{
	struct set *set = find_set(state, name);

	if (set || state->sets.count == SETS_MAX)
		return set;
	set = vec_push(&state->sets, struct set);
	*set = (struct set){ .name = must(strndup(name.at, slice_length(name))) };
	return set;
}

static bool take_number(struct slice *text, uint32_t most, uint32_t *number)
{
	struct slice word = take_word(text);

	return scan_number(&word, most, number) && slice_empty(word);
}

static const char *parse_create(struct set *set, struct slice rest)
{
	const struct slice type = take_word(&rest);

	*set = (struct set){ .name = set->name,
			     .foreign = !slice_is(type, "hash:ip") && !slice_is(type, "hash:net") &&
					!slice_is(type, "bitmap:ip") };
	while (!slice_empty(rest)) {
		const struct slice word = take_word(&rest);

		if ((slice_is(word, "timeout") && !take_number(&rest, UINT32_MAX, &set->timeout)) ||
		    (slice_is(word, "netmask") && !take_number(&rest, 128, &set->netmask)))
			return "timeout and netmask take a whole number";
	}
	return NULL;
}

static const char *parse_options(struct slice rest, struct ban *ban)
{
	uint32_t seconds;

	while (!slice_empty(rest) && *rest.at != '#') {
		const struct slice word = take_word(&rest);

		if (slice_is(word, "nomatch"))
			return "a ban has no exceptions; `allow` this element, or `load` the dump";
		if (slice_is(word, "timeout")) {
			if (!take_number(&rest, UINT32_MAX, &seconds))
				return "timeout takes whole seconds";
			ban->until = seconds ? bw_now() + seconds * BW_SECOND : BW_FOREVER;
		} else if (slice_is(word, "comment")) {
			const struct slice comment = unquote(take_quoted_word(&rest));

			*(char *)comment.end = '\0';
			ban->note = comment.at;
		}
	}
	return NULL;
}

static const char *parse_element(const struct set *set, struct slice rest, struct ban *ban)
{
	const struct slice element = take_word(&rest);
	struct bw_span *span = &ban->entry.src;
	const char *problem;

	if (set->foreign)
		return "only hash:ip, hash:net and bitmap:ip sets hold plain addresses";
	problem = ban_parse_entry(element.at, slice_length(element), ban);
	if (problem)
		return problem;
	if (set->netmask && set->netmask < family_bits(ban->entry.family))
		*span = (struct bw_span){
			prefix_span(&span->first, set->netmask, ban->entry.family).first,
			prefix_span(&span->last, set->netmask, ban->entry.family).last
		};
	if (set->timeout)
		ban->until = bw_now() + set->timeout * BW_SECOND;
	ban->owner = *ban->owner ? ban->owner : set->name;
	return ban_check_owner(ban->owner) ?: parse_options(rest, ban);
}

const char *ipset_line_parse(struct ipset_lines *state, char *line, struct ban *ban, bool *blank)
{
	struct slice rest = slice_of(line);
	const struct slice command = take_word(&rest), name = take_word(&rest);
	const char *problem, **only;
	struct set *set;

	*blank = true;
	if (slice_is(command, "COMMIT") || (state->chosen && !is_chosen(state->chosen, name)))
		return NULL;
	set = get_set(state, name);
	if (!set)
		return "there are over 4096 sets";
	if (slice_is(command, "create"))
		return parse_create(set, rest);
	if (!slice_is(command, "add") && !slice_is(command, "del"))
		return "only create, add and del are read; `del --owner SET --all` flushes a set";
	*blank = false;
	problem = parse_element(set, rest, ban);
	if (problem)
		return problem;
	if (slice_is(command, "del"))
		ban_make_lift(ban);
	only = &state->only[ban->entry.family];
	*only = *only ?: set->name;
	if (*only != set->name && !state->chosen)
		state->second = set->name;
	return NULL;
}

int ipset_lines_check_choice(const struct ipset_lines *state, struct error *error)
{
	if (!state->chosen)
		return 0;
	for (struct slice rest = slice_of(state->chosen), name; take_item(&rest, ',', &name);)
		if (!find_set(state, name))
			return error_fail(error, "the dump lacks a set named \"%.*s\"",
					  SLICE_ARGS(name));
	return 0;
}

void ipset_lines_free(struct ipset_lines *state)
{
	struct set *set;

	vec_for_each(set, &state->sets)
		free(set->name);
	vec_free(&state->sets);
}
