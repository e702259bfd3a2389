// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/json_members.h"

#include <stdio.h>

/* Takes @name from the end of @path, where it must be a whole step. */
static bool take_last_step(struct slice *path, struct slice name)
{
	const size_t length = slice_length(name);

	if (!length || slice_length(*path) < length ||
	    strncasecmp(path->end - length, name.at, length) != 0)
		return false;
	path->end -= length;
	return slice_empty(*path) || path->end[-1] == '.';
}

/* The frame in which @path starts, if it leads to the member at hand. A first dot is the top. */
static struct frame *follow_path(struct records *records, struct slice path)
{
	struct frame *start = NULL;

	for (struct frame *frame = records->top; frame > records->frames; frame--) {
		if (!frame->is_object && !frame->is_row)
			continue;
		if (!take_last_step(&path, slice_of(frame->member->column.name)))
			return NULL;
		if (slice_empty(path))
			return frame;
		path.end--;
		start = frame;
	}
	return slice_empty(path) ? start : NULL;
}

void members_path(const struct records *records, char path[JSON_PATH_BYTES])
{
	*path = '\0';
	for (const struct frame *step = records->frames + 1; step <= records->top; step++)
		if (step->is_object || step->is_row)
			snprintf(path + strlen(path), JSON_PATH_BYTES - strlen(path), ".%s",
				 step->member->column.name);
}

/* The sign in a choice of two members, such as "ip/length"; or its end. */
static const char *find_sign(struct slice choice, struct slice name)
{
	for (const char *at = choice.at; at < choice.end; at++) {
		struct slice first = { choice.at, at }, second = { at + 1, choice.end };

		/* The hyphen in "our-data.ip" is part of a name. */
		if (role_after_sign(*at) && (slice_find(first, '.') || !slice_find(second, '.')) &&
		    (take_last_step(&first, name) || take_last_step(&second, name)))
			return at;
	}
	return choice.end;
}

static void apply_choices(struct member *member, struct slice choices, struct slice name)
{
	struct column *column = &member->column;

	/* What a choice of two members says of sizes replaces what other names say. */
	if (strpbrk(choices.at, "/+") && role_widens(column->role))
		column->role = ROLE_NONE;
	for (struct slice choice; take_item(&choices, ',', &choice);) {
		const char *const sign = find_sign(choice, name);

		if (sign == choice.end) {
			member->in_choice |= take_last_step(&choice, name);
		} else if (take_last_step(&(struct slice){ choice.at, sign }, name)) {
			member->in_choice = true;
			member->integers = *sign == '-';
			column->role = ROLE_FIRST;
		} else {
			column->role = role_after_sign(*sign);
			column->chosen = true;
		}
	}
}

bool members_is_chosen(struct records *records)
{
	const struct slice name = slice_of(records->top->member->column.name);
	struct slice choices = slice_of(records->reader->options->column), choice;

	/* With no path, the name is enough. */
	if (!slice_find(choices, '.'))
		return true;
	while (take_item(&choices, ',', &choice))
		if (follow_path(records, choice) ||
		    follow_path(records, (struct slice){ choice.at, find_sign(choice, name) }))
			return true;
	return false;
}

static void start_member(struct member *member, struct reader *reader, struct slice name)
{
	const struct selection *selection = &reader->selection;
	const bool is_place =
		slice_length(name) - 1 < 2 && is_digit(*name.at) && is_digit(name.end[-1]);
	const enum role role = is_place ? ROLE_UNNAMED : role_of(name);

	*member = (struct member){
		.length = slice_length(name),
		.describes = label_describes(name),
		.names_addresses = label_is_address(name),
		.allows = label_allows(name),
		.groups = is_among(
			name,
			" geo geoip geolocation location traits network properties attributes meta metadata "),
		.conditions = selection->about[role],
	};
	snprintf(member->column.name, sizeof(member->column.name), "%.*s", SLICE_ARGS(name));
	for (uint32_t i = 0; i < selection->count; i++) {
		struct slice path = selection->conditions[i].name;

		member->conditions |= (uint32_t)take_last_step(&path, name) << i;
	}
	column_set_role(&member->column, reader, name, role, member->conditions);
	reader->has_action_column |= member->column.chosen;
	member->integers = role == ROLE_FIRST && (strcasestr(member->column.name, "ip") ||
						  strcasestr(member->column.name, "addr"));
	if (reader->options->column)
		apply_choices(member, slice_of(reader->options->column), name);
}

struct member *members_find(struct members *members, const struct records *records,
			    struct slice name)
{
	struct member *member = members->all, *const end = member + members->count;

	while (member < end && !member_is_named(member, name))
		member++;
	if (member == end) {
		struct member *spare = &members->spare[records->top - records->frames];

		start_member(spare, records->reader, name);
		/* Half of the places are kept for names that mean something. */
		if (members->count >= (spare->column.role ? MEMBERS_MAX : MEMBERS_MAX / 2))
			return spare;
		members->all[members->count++] = *spare;
	}
	if (members->recent)
		members->recent->next = member;
	return member;
}

/* From "geo", a member speaks for the object around it. From "sensor", it does not. */
static struct frame *find_subject(struct frame *frame, enum role role)
{
	while (!frame->is_record &&
	       (frame[-1].member->groups || (role && frame[-1].member->column.role == role)))
		frame--;
	return frame;
}

void members_test(struct records *records, struct slice value)
{
	struct reader *reader = records->reader;
	const struct member *member = records->top->member;
	const enum role role = member->column.role;
	/* The values of an array are those of its member. */
	struct frame *const holder =
		records->top - !(records->top->is_object || records->top->is_record);

	if (role >= ROLE_COUNTRY && role <= ROLE_PLACE)
		facts_note(&find_subject(holder, role)->facts, role, value);
	for (uint32_t rest = member->conditions; rest; rest &= rest - 1) {
		const struct condition *condition =
			&reader->selection.conditions[__builtin_ctz(rest)];
		const uint32_t bit = rest & -rest;
		struct frame *start =
			condition->role ? holder : follow_path(records, condition->name);
		struct frame *subject = start ? find_subject(start, condition->role) : NULL;

		if (!subject || (condition->role == ROLE_COUNTRY && !country_number(value)) ||
		    (subject != start && subject->seen_own & bit))
			continue;
		if (subject == start && !(subject->seen_own & bit)) {
			subject->seen_own |= bit;
			subject->hits &= ~bit;
		}
		subject->seen |= bit;
		subject->hits |= selection_test(reader, __builtin_ctz(bit), value);
	}
}
